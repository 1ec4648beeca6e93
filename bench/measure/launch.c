/* Turns a command and its variables into what execve takes. */
#include "launcher.h"

static gboolean is_list(const char *key)
{
    return g_str_equal(key, "LD_PRELOAD") || g_str_equal(key, "PYTHONPATH");
}

void launch_set(Launch *launch, const char *key, const char *value)
{
    const char *rest = is_list(key) ? g_environ_getenv(launch->environment, key) : NULL;
    g_autofree char *whole = g_strjoin(":", value, rest && *rest ? rest : NULL, NULL);
    launch->environment = g_environ_setenv(launch->environment, key, whole, TRUE);
}

static char *find_program(const char *name, const char *directory)
{
    if (directory && strchr(name, '/') && !g_path_is_absolute(name))
        return g_build_filename(directory, name, NULL);
    return strchr(name, '/') ? g_strdup(name) : g_find_program_in_path(name);
}

static gboolean check_program(const char *name, const char *file, GError **error)
{
    if (!file || !g_file_test(file, G_FILE_TEST_EXISTS))
        return FAIL(error, "no program %s%s", name, strchr(name, '/') ? "" : " on PATH");
    if (!g_file_test(file, G_FILE_TEST_IS_EXECUTABLE) || g_file_test(file, G_FILE_TEST_IS_DIR))
        return FAIL(error, "%s is not an executable file", name);
    return TRUE;
}

Launch *launch_new(const char *const *arguments, const char *const *variables, gboolean inherit,
                   const char *directory, GError **error)
{
    g_autofree char *file = find_program(arguments[0], directory);
    if (!check_program(arguments[0], file, error))
        return NULL;
    Launch *launch = g_new(Launch, 1);
    *launch = (Launch){g_steal_pointer(&file), g_strdupv((char **)arguments),
                       inherit ? g_get_environ() : g_new0(char *, 1), g_strdup(directory)};
    stat(launch->file, &launch->found);
    for (; variables && *variables; variables++) {
        g_auto(GStrv) parts = g_strsplit(*variables, "=", 2);
        launch_set(launch, parts[0], parts[1]);
    }
    return launch;
}

Launch *launch_of_arm(const Arm *arm, GError **error)
{
    return launch_new((const char **)arm->command, (const char **)arm->environment,
                      arm->inherits_environment, arm->directory, error);
}

Launch *launch_of_arm_under(const char *const *tool, const Arm *arm, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)tool);
    g_strv_builder_addv(builder, (const char **)arm->command);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return launch_new((const char **)arguments, (const char **)arm->environment,
                      arm->inherits_environment, arm->directory, error);
}

gboolean launch_is_current(const Launch *launch, GError **error)
{
    struct stat now;
    const struct stat *then = &launch->found;
    return (stat(launch->file, &now) == 0 && now.st_ino == then->st_ino &&
            now.st_size == then->st_size && now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
            now.st_mtim.tv_nsec == then->st_mtim.tv_nsec) ||
           FAIL(error, "changed while it was being measured (%s): measure again", launch->file);
}

void launch_free(Launch *launch)
{
    if (!launch)
        return;
    g_free(launch->file);
    g_strfreev(launch->arguments);
    g_strfreev(launch->environment);
    g_free(launch->directory);
    g_free(launch);
}
