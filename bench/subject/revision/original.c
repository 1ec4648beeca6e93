#include "original.h"

#include "../../paths.h"
#include "../company.h"
#include "git.h"
#include "ignored.h"

/* What stays of a path when an installed module gives way to the side's own: its name, and for
 * __init__.py and its like that of the package. It points into the path. */
static const char *name_of(const char *path)
{
    const char *name = path_name(path);
    const char *slash = memrchr(path, '/', MAX(name - path - 1, 0));
    return slash && g_str_has_prefix(name, "__") ? slash + 1 : name;
}

/* Unref it. */
static GHashTable *names_used_by(const Side *side)
{
    GHashTable *names = string_set_new();
    const Observation *runs[] = {side->first_run, side->last_run};
    for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autoptr(GPtrArray) used = footprint_paths(runs[i]->footprint, USE_READ | USE_WRITTEN);
        FOR_EACH (const char, path, used) {
            g_autofree char *source = path_of_source(path);
            g_hash_table_add(names, g_strdup(name_of(source)));
        }
    }
    return names;
}

static gboolean matters(const Sides *sides, const char *file)
{
    g_autofree char *copy = side_path(&sides->new, file);
    if (g_str_has_prefix(path_name(file), ".git") ||
        footprint_has_within(sides->new.first_run->footprint, copy, USE_CREATED))
        return FALSE;
    if (footprint_has(sides->new.last_run->footprint, copy, USE_READ) ||
        footprint_has(sides->new.first_run->footprint, copy, USE_READ))
        return FALSE;
    return sides_have(sides, file) || ignored_could_hide_change(sides, file);
}

/* It may write a log, as it has in the copy. Nothing that it writes may be read by a side. */
static gboolean may_write(Access access, const Footprint *so_far, const void *data)
{
    const Sides *sides = data;
    if (path_under(access.path, sides->checkout->top))
        return FALSE;
    FOR_EACH_SIDE (side, sides)
        if (footprint_has(side->last_run->footprint, access.path, USE_READ))
            return FALSE;
    return footprint_has(sides->new.last_run->footprint, access.path, USE_WRITTEN);
}

gboolean original_check(const Sides *sides, GError **error)
{
    g_autoptr(Launch) launch = launch_copy(sides->request->command);
    git_forget_hook_variables(launch);
    launch_set(launch, "PYTHONDONTWRITEBYTECODE", "1");
    Guard guard = {
        .may_write = may_write, .may_reach = guard_of_company().may_reach, .data = sides};
    g_autoptr(Observation) seen = observe_once(launch, BYTECODE_NEVER, guard, error);
    if (!seen)
        return FALSE;
    g_autoptr(GHashTable) used = names_used_by(&sides->new);
    g_autoptr(GPtrArray) read = footprint_paths(seen->footprint, USE_READ);
    FOR_EACH (const char, path, read) {
        g_autofree char *source = path_of_source(path);
        const char *file = path_under(source, sides->checkout->top);
        if (!file || !matters(sides, file))
            continue;
        if (!sides_differ_in(sides, file) && g_hash_table_contains(used, name_of(source)))
            continue;
        return FAIL(
            error,
            "the command reads %s in your checkout, but not in a copy of it, where a change "
            "could so go unmeasured. It may depend on the checkout's path, or on a venv in "
            "it. Add a worktree of %s, set it up as yours is, and give check the two "
            "commands, each after env -C FOLDER",
            file, sides->request->revision);
    }
    return TRUE;
}
