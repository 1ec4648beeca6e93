#include "revision.h"

#include "../../paths.h"
#include "../cache.h"
#include "../tree.h"
#include "build.h"
#include "built.h"
#include "compiled.h"
#include "copies.h"
#include "dependencies.h"
#include "git.h"
#include "guard.h"
#include "ignored.h"
#include "imports.h"
#include "leaks.h"
#include "manifests.h"
#include "original.h"
#include "products.h"
#include "recipe.h"
#include "relocate.h"
#include "seed.h"
#include "servers.h"
#include "surroundings.h"
#include "times.h"

#include <sys/stat.h>

enum {
    /* Each run can get further than the one before, and show more that the side lacks. */
    MOST_TRIALS = 8
};

static gboolean run_once(const Sides *sides, Side *side, GError **error)
{
    /* Until it is redirected, the command may import from the user's tree or venv. */
    g_autoptr(Launch) launch = launch_copy(side->launch);
    launch_set(launch, "PYTHONDONTWRITEBYTECODE", "1");
    Confinement confinement = {.sides = sides, .side = side};
    Observation *seen = observe_guarded(launch, BYTECODE_NEVER, guard_for(&confinement), error);
    if (!seen)
        return FALSE;
    if (side->last_run != side->first_run)
        observation_free(side->last_run);
    if (!side->first_run)
        side->first_run = seen;
    side->last_run = seen;
    return TRUE;
}

static gboolean try_out(const Sides *sides, Side *side, GError **error)
{
    side->launch = relocate_command(sides, side);
    g_autoptr(GError) problem = nullptr;
    if (!launch_resolve(side->launch, &problem))
        return FAIL(error,
                    "in %s there is %s. What git ignores is not copied: if a build makes it, give "
                    "--build",
                    side->label, problem->message);
    for (int trial = 1;; trial++) {
        if (!run_once(sides, side, error))
            return FALSE;
        if (trial == MOST_TRIALS)
            return TRUE;
        gboolean supplied = FALSE;
        if (!ignored_supply(sides, side, &supplied, error) ||
            !surroundings_supply(sides, side, &supplied, error))
            return FALSE;
        if (!imports_redirect(sides, side) && !supplied)
            return TRUE;
    }
}

static gboolean refuse_failure(const Sides *sides, const Side *side, GError **error)
{
    const GError *failure = side->last_run->failure;
    if (!failure)
        return TRUE;
    g_autoptr(GString) message = g_string_new(nullptr);
    g_string_printf(message, "in %s, the command %s", side->label, failure->message);
    g_autofree char *missed = ignored_missed(sides, side);
    if (missed)
        g_string_append_printf(message,
                               "\nIt looked for %s. Venvs and what git ignores are not copied: "
                               "name them by an absolute path, or have --build make them.",
                               missed);
    if (!sides->request->build && g_hash_table_size(sides->project_names)) {
        g_autofree char *recipe = recipe_for_own_venvs(sides);
        g_string_append_printf(
            message, "\nIf it needs the project installed, give each side a venv:\n%s", recipe);
    }
    return FAIL(error, "%s", message->str);
}

static gboolean refuse_unused(const Sides *sides, const Side *side, GError **error)
{
    g_autoptr(GPtrArray) read = footprint_paths(side->last_run->footprint, USE_READ);
    g_autofree char *repository = side_path(side, ".git");
    FOR_EACH (const char, path, read)
        if (side_owns(side, path) && !path_under(path, repository))
            return TRUE;
    return FAIL(error,
                SAME_CODE ": %s reads no file of the checkout. Name the project's own script or "
                          "module, or give --build",
                sides->request->command->arguments[0]);
}

static gboolean refuse_absent_submodules(const Sides *sides, GError **error)
{
    const Side *side = &sides->old;
    g_autoptr(GPtrArray) seen = footprint_paths(side->last_run->footprint, USE_CONSULTED);
    FOR_EACH (const char, folder, side->absent) {
        g_autofree char *inside = side_path(side, folder);
        FOR_EACH (const char, path, seen)
            if (path_under(path, inside))
                return FAIL(error,
                            "the command looks into %s, a submodule of %s that your checkout no "
                            "longer has. Add a worktree of that revision, initialize its "
                            "submodules, and give check the two commands",
                            folder, side->label);
    }
    return TRUE;
}

static gboolean refuse_pointers(const Sides *sides, GError **error)
{
    enum {
        MAX_POINTER_BYTES = 1024
    };
    FOR_EACH (const char, file, sides->changed) {
        g_autofree char *path = side_path(&sides->new, file);
        struct stat status;
        if (stat(path, &status) != 0 || status.st_size > MAX_POINTER_BYTES ||
            !sides_read(sides, file))
            continue;
        g_autofree char *text = file_text(path);
        if (g_str_has_prefix(text, "version https://git-lfs."))
            return FAIL(error,
                        "%s has changed and the command reads it, but your checkout holds only "
                        "its LFS pointer: run git lfs pull",
                        file);
    }
    return TRUE;
}

static gboolean is_new_command(const Sides *sides)
{
    return sides->request->may_be_new && sides->old.last_run->failure;
}

static gboolean prove(const Sides *sides, GError **error)
{
    FOR_EACH_SIDE (side, sides) {
        if (!imports_check(sides, side, error) || !products_check(sides, side, error) ||
            !leaks_check(sides, side, error) || !ignored_check(sides, side, error) ||
            !servers_check(sides, side, error))
            return FALSE;
    }
    if (!dependencies_check(sides, error) || !compiled_check(sides, error) ||
        !refuse_absent_submodules(sides, error) || !refuse_pointers(sides, error))
        return FALSE;
    FOR_EACH_SIDE (side, sides) {
        if (side == &sides->old && is_new_command(sides))
            continue;
        if (!refuse_failure(sides, side, error) || !refuse_unused(sides, side, error))
            return FALSE;
    }
    /* The working tree itself may never have been built, or may be neither side. */
    return sides->request->build || sides->request->head || original_check(sides, error);
}

static gboolean copy_and_build_once(Sides *sides, char **commit, GError **error)
{
    const char *cache = cache_acquire(error);
    sides->checkout = cache ? checkout_open(cache, error) : nullptr;
    if (!sides->checkout)
        return FALSE;
    if (!*commit)
        *commit = git_find_commit(sides->checkout->top, sides->request->revision, error);
    if (!*commit || !copies_make(sides, *commit, error))
        return FALSE;
    sides->project_names = manifests_project_names(sides);
    if (!ignored_copy_version_files(sides, error))
        return FALSE;
    if (sides->request->build && !sides->old.is_reused)
        times_level_all(sides);
    FOR_EACH_SIDE (side, sides)
        if (sides->request->build && !build_side(sides, side, error))
            return FALSE;
    return TRUE;
}

static void start_over(Sides *sides)
{
    const RevisionRequest *request = sides->request;
    FOR_EACH_SIDE (side, sides)
        cache_unclaim(side->entry);
    sides_clear(sides);
    *sides = (Sides){.request = request};
}

static gboolean copy_and_build(Sides *sides, char **commit, GError **error)
{
    for (int sides_left = 2;; sides_left--) {
        g_autoptr(GError) problem = nullptr;
        if (copy_and_build_once(sides, commit, &problem))
            return TRUE;
        if (problem->code != BUILD_NEEDS_FRESH_COPY || !sides_left) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return FALSE;
        }
        if (sides->request->announce)
            sides->request->announce(problem->message);
        start_over(sides);
    }
}

/* What a build left outside its copy may be gone or overwritten by the next run. */
static gboolean needs_building_each_time(const Side *side)
{
    if (!side->last_run || side->last_run->failure)
        return side->is_reused;
    g_autoptr(GPtrArray) seen = footprint_paths(side->last_run->footprint, USE_READ);
    FOR_EACH (const char, path, seen)
        if (!path_under(path, side->entry) && footprint_has(side->build, path, USE_WRITTEN))
            return TRUE;
    return FALSE;
}

static gboolean try_out_both(Sides *sides, GError **error)
{
    if (!ignored_lend_modules(sides, error))
        return FALSE;
    FOR_EACH_SIDE (side, sides) {
        gboolean ran = try_out(sides, side, error);
        if (needs_building_each_time(side))
            built_forget(side);
        if (!ran)
            return FALSE;
    }
    return TRUE;
}

/* Otherwise a command that asks git would be slower in the working tree's copy than in the base. */
static void refresh_indexes(const Side *side)
{
    g_autoptr(GPtrArray) read = footprint_paths(side->last_run->footprint, USE_READ);
    FOR_EACH (const char, path, read) {
        if (!path_under(path, side->root) || !g_str_has_suffix(path, "/.git/index"))
            continue;
        g_autofree char *folder = g_strndup(path, strlen(path) - strlen("/.git/index"));
        git_refresh_index(folder);
    }
}

/* Returns whether there were any. */
static gboolean forget_misled_builds(const Sides *sides)
{
    gboolean has_any = FALSE;
    FOR_EACH_SIDE (side, sides) {
        if (!seed_has_misled(side))
            continue;
        if (sides->request->announce)
            sides->request->announce(
                "a product names another copy's folder; starting from nothing");
        seed_forbid(side);
        built_forget(side);
        has_any = TRUE;
    }
    return has_any;
}

/* Sets `commit`. Free it. */
static gboolean prepare(Sides *sides, char **commit, GError **error)
{
    if (!copy_and_build(sides, commit, error))
        return FALSE;
    const Side *outdated = built_too_long_ago(sides);
    if (outdated) {
        built_forget(outdated);
        start_over(sides);
        if (!copy_and_build(sides, commit, error))
            return FALSE;
    }
    if (!try_out_both(sides, error))
        return FALSE;
    for (int sides_left = 2; sides_left && forget_misled_builds(sides); sides_left--) {
        start_over(sides);
        if (!copy_and_build(sides, commit, error) || !try_out_both(sides, error))
            return FALSE;
    }
    if (!sides->request->build)
        times_level_consulted(sides);
    FOR_EACH_SIDE (side, sides)
        refresh_indexes(side);
    return prove(sides, error);
}

static void report_unread_change(const Sides *sides, Result *result)
{
    if (sides->request->build || sides->request->head)
        return;
    FOR_EACH (const char, file, sides->changed)
        if (sides_read(sides, file))
            return;
    g_autofree char *names = name_some(sides->changed, 5);
    result_add_finding(result, FINDING_UNREAD_CHANGE, *names ? names : "none is");
}

static void add_subject(Side *side, Arm *arm, GPtrArray *subjects)
{
    Subject *subject = subjects_add(subjects, arm, g_steal_pointer(&side->launch));
    /* A cache that one side's trial filled must not serve the other. */
    footprint_merge(subject->history, side->first_run->footprint);
    footprint_merge(subject->history, side->last_run->footprint);
}

gboolean revision_add_subjects(const RevisionRequest *request, const char *name, Result *result,
                               GPtrArray *subjects, GError **error)
{
    g_auto(Sides) sides = {.request = request};
    g_autofree char *commit = nullptr;
    if (!prepare(&sides, &commit, error))
        return FALSE;
    texts_set(result->labels, "base_commit", commit);
    report_unread_change(&sides, result);
    g_autofree char *base_name = g_strconcat(name, " (base)", nullptr);
    if (!is_new_command(&sides))
        add_subject(&sides.old, result_add_arm(result, base_name), subjects);
    Arm *arm = result_add_arm(result, name);
    arm->is_new = is_new_command(&sides);
    add_subject(&sides.new, arm, subjects);
    return TRUE;
}
