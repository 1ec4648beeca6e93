#include "config.h"

#include "../experiment/forbid.h"
#include "../subject/command.h"
#include "gates.h"
#include "measuring.h"
#include "pyproject.h"

#include <errno.h>
#include <unistd.h>

static const Option commands_key = {
    .name = "commands", .kind = G_OPTION_ARG_FILENAME_ARRAY, .offset = offsetof(Options, operands)};
/* The other keys are named and read as the options are. */
static const char *const option_keys[] = {"base",        "max",   "gate",   "forbid",
                                          "build",       "share", "budget", "timeout",
                                          "expect-exit", "input", "tty"};

void config_free(Config *config)
{
    g_ptr_array_unref(config->texts);
    g_ptr_array_unref(config->lists);
    g_free(config);
}

static const Option *option_of(const char *key)
{
    return g_str_equal(key, commands_key.name) ? &commands_key : option_find(&verb_check, key);
}

static void add_key(json_t *keys, const Option *row)
{
    const char *type = row->kind == G_OPTION_ARG_FILENAME ? "text" : "list";
    json_set_text(keys, row->name, row->kind == G_OPTION_ARG_NONE ? "flag" : type);
}

/* Decref them. */
static json_t *known_keys()
{
    json_t *keys = json_object();
    add_key(keys, &commands_key);
    for (gsize i = 0; i < G_N_ELEMENTS(option_keys); i++)
        add_key(keys, option_of(option_keys[i]));
    return keys;
}

static char *keep_text(Config *config, char *text)
{
    g_ptr_array_add(config->texts, text);
    return text;
}

static GStrv keep_list(Config *config, GStrv list)
{
    g_ptr_array_add(config->lists, list);
    return list;
}

static void set_option(Config *config, Options *options, const Option *row, const json_t *value)
{
    void *field = (char *)options + row->offset;
    if (row->kind == G_OPTION_ARG_NONE)
        *(gboolean *)field = json_is_true(value);
    else if (row->kind == G_OPTION_ARG_FILENAME)
        *(char **)field = keep_text(config, g_strdup(json_string_value(value)));
    else
        *(GStrv *)field = json_array_size(value) ? keep_list(config, json_words(value)) : nullptr;
}

static gboolean is_given(const Options *options, const Option *row)
{
    const void *field = (const char *)options + row->offset;
    if (row->kind == G_OPTION_ARG_NONE)
        return *(const gboolean *)field;
    if (row->kind == G_OPTION_ARG_FILENAME)
        return *(char *const *)field != nullptr;
    GStrv list = *(const GStrv *)field;
    return list && list[0];
}

static char *anchored(Config *config, const char *folder, char *path)
{
    if (!path || !*path || g_path_is_absolute(path) || g_str_equal(path, "-"))
        return path;
    return keep_text(config, g_build_filename(folder, path, nullptr));
}

/* So that they mean the same from any other folder. */
static void anchor_paths(Config *config, Options *options, const char *folder)
{
    options->output = anchored(config, folder, options->output);
    options->input = anchored(config, folder, options->input);
    if (!options->shared)
        return;
    options->shared = keep_list(config, g_strdupv(options->shared));
    for (char **path = options->shared; *path; path++) {
        char *whole = g_strdup(anchored(config, folder, *path));
        g_free(*path);
        *path = whole;
    }
}

static gboolean check_commands(GStrv commands, GError **error)
{
    if (commands && g_strv_length(commands) > MAX_ARMS / 2)
        return FAIL(error, "there are more than the limit of %d commands", MAX_ARMS / 2);
    for (char **command = commands; command && *command; command++) {
        g_autoptr(Launch) launch = command_parse(*command, error);
        if (!launch)
            return FALSE;
        if (g_strv_contains((const char **)command + 1, *command))
            return FAIL(error, "'%s' is listed twice", *command);
    }
    return TRUE;
}

static gboolean check_values(const Options *options, GError **error)
{
    g_autoptr(Result) unused = result_new();
    return check_commands(options->operands, error) && gates_from_options(options, unused, error) &&
           forbid_check_names((const char **)options->forbid, error) &&
           measuring_check_values(options, error);
}

/* It is checked alone, so that an error can name its line. */
static gboolean apply_key(Config *config, const Pyproject *project, const char *key, GError **error)
{
    const Option *row = option_of(key);
    const json_t *value = json_object_get(project->table, key);
    if (is_given(&config->options, row))
        return TRUE;
    Options alone = {};
    set_option(config, &alone, row, value);
    anchor_paths(config, &alone, project->folder);
    if (g_strcmp0(alone.input, "-") == 0)
        alone.input = nullptr; /* checking it would use it up */
    if (!check_values(&alone, error)) {
        g_prefix_error(error, "%s:%d: ", project->name, pyproject_line(project, key));
        return FALSE;
    }
    set_option(config, &config->options, row, value);
    return TRUE;
}

static void find_added_commands(Config *config, const Pyproject *project)
{
    Options *options = &config->options;
    g_autoptr(json_t) keys = known_keys();
    g_autoptr(json_t) table =
        options->base ? pyproject_table_in(project, options->base, keys) : nullptr;
    if (!table)
        return;
    g_auto(GStrv) old = json_words(json_object_get(table, commands_key.name));
    g_autoptr(GStrvBuilder) added = g_strv_builder_new();
    for (char **command = options->operands; *command; command++)
        if (!g_strv_contains((const char **)old, *command))
            g_strv_builder_add(added, *command);
    options->added = keep_list(config, g_strv_builder_end(added));
}

static gboolean enter_project(Config *config, const Pyproject *project, GError **error)
{
    Options *options = &config->options;
    if (!is_given(options, &commands_key))
        return FAIL(error,
                    "%s has no commands in [tool.startbench]: add a line such as commands = "
                    "[\"python -m mytool --help\"]",
                    project->name);
    if (options->names && options->operands[1])
        return FAIL(error, "--name goes with one command, and %s has several", project->name);
    options->is_suite = TRUE;
    find_added_commands(config, project);
    g_setenv("PWD", project->folder, TRUE);
    return chdir(project->folder) == 0 ||
           FAIL(error, "cannot enter %s: %s", project->folder, g_strerror(errno));
}

static gboolean apply_project(Config *config, const Options *typed, const Pyproject *project,
                              GError **error)
{
    g_autofree char *here = g_get_current_dir();
    gboolean is_elsewhere = !g_str_equal(here, project->folder);
    if (is_elsewhere)
        anchor_paths(config, &config->options, here);
    const char *key;
    json_t *value;
    json_object_foreach (project->table, key, value)
        if (!apply_key(config, project, key, error))
            return FALSE;
    if (is_elsewhere)
        anchor_paths(config, &config->options, project->folder);
    if (!typed->operands[0])
        return enter_project(config, project, error);
    if (is_elsewhere && config->options.build && !typed->build)
        return FAIL(error,
                    "the build of %s is for its own folder: run check there, or give --build",
                    project->name);
    return TRUE;
}

Config *config_apply(const Options *typed, GError **error)
{
    g_autoptr(Config) config = g_new(Config, 1);
    *config = (Config){
        .options = *typed,
        .texts = g_ptr_array_new_with_free_func(g_free),
        .lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
    };
    guint count = g_strv_length(typed->operands);
    g_autoptr(json_t) keys = known_keys();
    g_auto(Pyproject) project = {};
    if (count < 2 && !pyproject_find(&project, keys, error))
        return nullptr;
    if (project.table)
        return apply_project(config, typed, &project, error) ? g_steal_pointer(&config) : nullptr;
    if (count)
        return g_steal_pointer(&config);
    (void)FAIL(error, "give a command, or list some under [tool.startbench] in pyproject.toml: see "
                      "'startbench check --help'");
    return nullptr;
}
