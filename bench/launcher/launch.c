#include "launch.h"

#include <unistd.h>

Launch *launch_new_isolated(const char *const *arguments)
{
    Launch *launch = g_new0(Launch, 1);
    launch->arguments = g_strdupv((char **)arguments);
    launch->environment = g_new0(char *, 1);
    launch->recorded = g_new0(char *, 1);
    return launch;
}

Launch *launch_new(const char *const *arguments)
{
    Launch *launch = launch_new_isolated(arguments);
    g_strfreev(launch->environment);
    launch->environment = g_get_environ();
    launch->inherits_environment = TRUE;
    return launch;
}

Launch *launch_copy(const Launch *launch)
{
    Launch *copy = g_memdup2(launch, sizeof *launch);
    copy->arguments = g_strdupv(launch->arguments);
    copy->environment = g_strdupv(launch->environment);
    copy->recorded = g_strdupv(launch->recorded);
    copy->directory = g_strdup(launch->directory);
    copy->file = g_strdup(launch->file);
    return copy;
}

void launch_free(Launch *launch)
{
    if (!launch)
        return;
    g_strfreev(launch->arguments);
    g_strfreev(launch->environment);
    g_strfreev(launch->recorded);
    g_free(launch->directory);
    g_free(launch->file);
    g_free(launch);
}

void launch_set_conditions(Launch *launch, const Conditions *conditions)
{
    launch->conditions = *conditions;
    /* In CI, TERM is unset or dumb, and programs then ignore that they have a terminal. */
    const char *kind = launch_get(launch, "TERM");
    if (conditions->tty && (!kind || !*kind || g_str_equal(kind, "dumb")))
        launch_set(launch, "TERM", "xterm");
}

void launch_set_directory(Launch *launch, const char *directory)
{
    g_free(launch->directory);
    launch->directory = g_strdup(directory);
    g_clear_pointer(&launch->file, g_free);
    if (launch_get(launch, "PWD"))
        launch_set_unrecorded(launch, "PWD", directory);
}

void launch_splice(Launch *launch, guint position, guint count, const char *const *words)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < position; i++)
        g_strv_builder_add(builder, launch->arguments[i]);
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_addv(builder, (const char **)launch->arguments + position + count);
    g_strfreev(launch->arguments);
    launch->arguments = g_strv_builder_end(builder);
    g_clear_pointer(&launch->file, g_free);
}

const char *launch_get(const Launch *launch, const char *key)
{
    return g_environ_getenv(launch->environment, key);
}

void launch_set_unrecorded(Launch *launch, const char *key, const char *value)
{
    if (value) {
        launch->environment = g_environ_setenv(launch->environment, key, value, TRUE);
    } else {
        launch->environment = g_environ_unsetenv(launch->environment, key);
        launch->recorded = g_environ_unsetenv(launch->recorded, key);
    }
    if (g_str_equal(key, "PATH"))
        g_clear_pointer(&launch->file, g_free);
}

void launch_set(Launch *launch, const char *key, const char *value)
{
    launch->recorded = g_environ_setenv(launch->recorded, key, value, TRUE);
    launch_set_unrecorded(launch, key, value);
}

static char *in_front(const char *value, const char *rest)
{
    return rest && *rest ? g_strconcat(value, ":", rest, nullptr) : g_strdup(value);
}

void launch_prepend(Launch *launch, const char *key, const char *value)
{
    g_autofree char *recorded = in_front(value, g_environ_getenv(launch->recorded, key));
    g_autofree char *whole = in_front(value, launch_get(launch, key));
    launch->recorded = g_environ_setenv(launch->recorded, key, recorded, TRUE);
    launch_set_unrecorded(launch, key, whole);
}

static char *in_directory(const Launch *launch, const char *path)
{
    if (launch->directory && !g_path_is_absolute(path))
        return g_build_filename(launch->directory, path, nullptr);
    return g_strdup(path);
}

static gboolean is_program(const char *file)
{
    return access(file, X_OK) == 0 && !g_file_test(file, G_FILE_TEST_IS_DIR);
}

/* GLib searches only the PATH of this process. */
static char *search_path(const Launch *launch, const char *name)
{
    const char *list = launch_get(launch, "PATH");
    g_auto(GStrv) folders = g_strsplit(list ? list : "/usr/bin:/bin", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(**folder ? *folder : ".", name, nullptr);
        g_autofree char *file = in_directory(launch, path);
        if (is_program(file))
            return g_steal_pointer(&file);
    }
    return nullptr;
}

gboolean launch_resolve(Launch *launch, GError **error)
{
    if (launch->file)
        return TRUE;
    const char *name = launch->arguments[0];
    gboolean is_path = strchr(name, '/') != nullptr;
    g_autofree char *file = is_path ? in_directory(launch, name) : search_path(launch, name);
    if (!file || !g_file_test(file, G_FILE_TEST_EXISTS))
        return FAIL(error, "no program %s%s", name, is_path ? "" : " on PATH");
    if (!is_program(file))
        return FAIL(error, "%s is not an executable file", name);
    launch->file = g_steal_pointer(&file);
    return TRUE;
}
