#include "build.h"

#include "../../launcher/interrupt.h"
#include "../../paths.h"
#include "../command.h"
#include "../tree.h"
#include "built.h"
#include "git.h"
#include "guard.h"
#include "recipe.h"
#include "relocate.h"
#include "stale.h"

#include <unistd.h>

enum {
    BUILD_TIMEOUT_S = 7200
};

/* The folder of the Python that a venv was made from, or nullptr if `bin` is not a venv's. */
static char *base_of_venv(const char *bin)
{
    g_autofree char *file = g_build_filename(bin, "..", "pyvenv.cfg", nullptr);
    g_autofree char *text = file_text(file);
    g_autoptr(GRegex) home =
        g_regex_new("^home\\s*=\\s*(.*\\S)", G_REGEX_MULTILINE | G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    return g_regex_match(home, text, 0, &match) ? g_match_info_fetch(match, 1) : nullptr;
}

/* Each venv on PATH gives way to its base, so that `python3 -m venv` makes one of that version. */
static void deactivate(Launch *launch)
{
    static const char *const variables[] = {"VIRTUAL_ENV",       "VIRTUAL_ENV_PROMPT",
                                            "CONDA_PREFIX",      "CONDA_DEFAULT_ENV",
                                            "PYENV_VIRTUAL_ENV", "UV_PYTHON"};
    for (gsize i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *value = launch_get(launch, variables[i]);
        gboolean is_version = value && g_ascii_isdigit(*value); /* UV_PYTHON=3.13 */
        if (!is_version)
            launch_set_unrecorded(launch, variables[i], nullptr);
    }
    const char *list = launch_get(launch, "PATH");
    g_auto(GStrv) folders = g_strsplit(list ? list : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        char *base = g_path_is_absolute(*folder) ? base_of_venv(*folder) : nullptr;
        if (base) {
            g_free(*folder);
            *folder = base;
        }
    }
    g_autofree char *path = g_strjoinv(":", folders);
    if (list)
        launch_set_unrecorded(launch, "PATH", path);
}

static Launch *build_launch(const Sides *sides, const Side *side, GError **error)
{
    g_autoptr(Launch) typed = command_parse(sides->request->build, error);
    if (!typed)
        return nullptr;
    g_autoptr(Launch) active = relocate(typed, sides->checkout, side);
    /* A relative path is the side's own, even one such as .venv that the build has yet to make. */
    for (guint i = 1; typed->arguments[i]; i++)
        if (!g_path_is_absolute(typed->arguments[i]) && !strstr(typed->arguments[i], "..") &&
            g_file_test(typed->arguments[i], G_FILE_TEST_EXISTS))
            launch_splice(active, i, 1, (const char *[]){typed->arguments[i], nullptr});
    Launch *launch = launch_copy(active);
    deactivate(launch);
    /* A tool that only the venv has, such as uv or cython, may still be run from there. */
    if (!launch_resolve(launch, nullptr) && launch_resolve(active, nullptr))
        launch_splice(launch, 0, 1, (const char *[]){active->file, nullptr});
    launch_set(launch, "PYTHONDONTWRITEBYTECODE", "1");
    launch->conditions.timeout_s = BUILD_TIMEOUT_S;
    return launch;
}

/* Of several, the one that holds the command's program, and of those the outermost. */
static char *find_venv(const Sides *sides, const Side *side)
{
    g_autoptr(GPtrArray) made = footprint_paths(side->build, USE_CREATED);
    const char *program = path_name(sides->request->command->arguments[0]);
    char *best = nullptr;
    gboolean best_has_program = FALSE;
    FOR_EACH (const char, path, made) {
        if (!path_under(path, side->root) || !g_file_test(path, G_FILE_TEST_IS_DIR) ||
            !path_is_environment(path))
            continue;
        g_autofree char *file = g_build_filename(path, "bin", program, nullptr);
        gboolean has_program = access(file, X_OK) == 0;
        gboolean is_shorter = !best || strlen(path) < strlen(best);
        if (has_program == best_has_program ? is_shorter : has_program) {
            g_free(best);
            best = g_strdup(path);
            best_has_program = has_program;
        }
    }
    return best;
}

/* As a generator does that imports the project through an editable install. */
static gboolean refuse_reading_changes(const Sides *sides, const Side *side, GError **error)
{
    g_autoptr(GPtrArray) read = footprint_paths(side->build, USE_READ);
    FOR_EACH (const char, path, read) {
        g_autofree char *source = path_of_source(path);
        const char *own = checkout_own_path(sides->checkout, source);
        if (own && sides_differ_in(sides, own))
            return FAIL(error,
                        SAME_CODE
                        ": in %s, --build read %s from the "
                        "working tree. Have it use relative paths, and put the side's own package "
                        "first, as with PYTHONPATH=src",
                        side->label, own);
    }
    return TRUE;
}

/* Sets what the side's build did. */
static gboolean run_command(const Sides *sides, Side *side, GError **error)
{
    g_autoptr(Launch) launch = build_launch(sides, side, error);
    Confinement confinement = {.sides = sides, .side = side};
    WatchSettings settings = {.guard = guard_for(&confinement), .build_folder = side->root};
    g_autoptr(Watch) watch = launch ? watch_new(&settings, error) : nullptr;
    if (!watch)
        return FALSE;
    g_autoptr(GError) failure = nullptr;
    launcher_run(watch_launcher(watch), launch, &(LaunchReply){}, &failure);
    footprint_free(side->build);
    side->build = watch_take(watch);
    watch_add_steps(watch, side->steps);

    g_autofree char *recipe = recipe_for_own_venvs(sides);
    if (watch_forbidden(watch))
        return FAIL(error,
                    "in %s, --build was stopped before it could write %s: it may change no Python "
                    "installation and nothing in your checkout. Give each side a venv:\n%s",
                    side->label, watch_forbidden(watch), recipe);
    if (failure)
        return FAIL(error,
                    "in %s, --build %s\nA build runs with no venv active, and without what git "
                    "ignores. Each side can make its own:\n%s",
                    side->label, failure->message, recipe);
    return TRUE;
}

/* Why the side must be built from nothing after all, or nullptr. Free it. */
static char *grow_from_seed(const Sides *sides, Side *side, const Seed *seed)
{
    if (!run_command(sides, side, nullptr))
        return g_strdup("that failed");
    g_autoptr(Footprint) idle = side->build;
    side->build = footprint_new();
    char *reason = stale_by_steering(seed, side, idle);
    if (reason)
        return reason;
    seed_renew_edited(seed, side);
    if (!run_command(sides, side, nullptr))
        return g_strdup("that failed");
    footprint_merge(side->build, idle);
    reason = stale_after_build(seed, side, idle);
    seed_pass_on(seed, side);
    return reason;
}

static gboolean run_build(const Sides *sides, Side *side, GError **error)
{
    g_autoptr(Seed) seed = seed_plant(sides, side);
    git_refresh_index(side->root);
    g_autofree char *step =
        g_strconcat("building ", side->label, seed ? ", from an earlier build" : "", nullptr);
    if (sides->request->announce)
        sides->request->announce(step);
    if (!seed && !run_command(sides, side, error))
        return FALSE;
    g_autofree char *reason = seed ? grow_from_seed(sides, side, seed) : nullptr;
    if (reason && interrupt_signal())
        return FAIL(error, "in %s, --build was interrupted", side->label);
    if (reason) {
        seed_forbid(side);
        g_set_error(error, STARTBENCH_ERROR, BUILD_NEEDS_FRESH_COPY, "%s; starting from nothing",
                    reason);
        return FALSE;
    }
    built_record(side);
    seed_offer(sides, side);
    return TRUE;
}

gboolean build_side(const Sides *sides, Side *side, GError **error)
{
    if (!side->is_reused && !run_build(sides, side, error))
        return FALSE;
    side->venv = find_venv(sides, side);
    return refuse_reading_changes(sides, side, error);
}
