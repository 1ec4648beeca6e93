#include "dependencies.h"

#include "../../paths.h"
#include "../tree.h"
#include "distributions.h"
#include "manifests.h"
#include "recipe.h"

/* A changed file that may declare dependencies. */
typedef struct {
    const Sides *sides;
    const char *file;
    Manifest *old, *new;
} Change;

typedef enum {
    STATED_ALIKE,
    STATED_BY_OLD_ALONE,
    STATED_BY_NEW_ALONE,
    STATED_OTHERWISE,
} Difference;

static Difference compare_statements(const Change *change, const char *name)
{
    g_autofree char *old = manifest_statements(change->old, name);
    g_autofree char *new = manifest_statements(change->new, name);
    if (g_str_equal(old, new))
        return STATED_ALIKE;
    if (*old && *new)
        return STATED_OTHERWISE;
    return *old ? STATED_BY_OLD_ALONE : STATED_BY_NEW_ALONE;
}

static Difference stated_by_alone(const Change *change, const Side *side)
{
    return side == &change->sides->old ? STATED_BY_OLD_ALONE : STATED_BY_NEW_ALONE;
}

static gboolean refuse(const Change *change, const char *what, const char *name, GError **error)
{
    g_autofree char *recipe = recipe_for_dependency(change->sides, change->file, name);
    return FAIL(error,
                "%s changes %s %s, which the command uses, but both sides would get the same. If "
                "that is right, say so with --share %s. Otherwise give each side its own:\n%s",
                change->file, what, name, change->file, recipe);
}

static gboolean is_loaded(const Distribution *distribution, const Side *side)
{
    g_autoptr(GPtrArray) files = distribution_loaded_files(distribution, side->last_run);
    return files->len > 0;
}

static gboolean check_entry_points(const Change *change, const Side *side,
                                   const Distribution *project, GError **error)
{
    g_autofree char *file = g_build_filename(project->metadata, "entry_points.txt", nullptr);
    if (!footprint_has(side->last_run->footprint, file, USE_CONSULTED))
        return TRUE;
    g_autofree char *old = manifest_entry_points(change->old);
    g_autofree char *new = manifest_entry_points(change->new);
    return g_str_equal(old, new) ? TRUE
                                 : refuse(change, "the entry points of", project->name, error);
}

/* As ansible does with ansible-core: a change to the one is a change to the other. */
static gboolean pins_a_loaded_one(const Distribution *distribution, const GPtrArray *installed,
                                  const Side *side)
{
    g_autofree char *file = g_build_filename(distribution->metadata, "METADATA", nullptr);
    g_autoptr(GHashTable) pinned = metadata_exact_pins(file);
    FOR_EACH (const Distribution, each, installed)
        if (g_hash_table_contains(pinned, each->name) && is_loaded(each, side))
            return TRUE;
    return FALSE;
}

/* Both sides take it from one installation. */
static gboolean check_shared(const Change *change, const Side *side,
                             const Distribution *distribution, const GPtrArray *installed,
                             GError **error)
{
    if (distribution_is_the_projects(distribution, change->sides))
        return check_entry_points(change, side, distribution, error);
    /* A dependency that a side alone declares is right for that side. */
    Difference difference = compare_statements(change, distribution->name);
    if (difference == STATED_ALIKE || difference == stated_by_alone(change, side))
        return TRUE;
    gboolean moves_another =
        difference == STATED_OTHERWISE && pins_a_loaded_one(distribution, installed, side);
    if (!moves_another && !is_loaded(distribution, side))
        return TRUE;
    return refuse(change, "the dependency", distribution->name, error);
}

static gboolean has_same_version(const GPtrArray *distributions, const Distribution *wanted)
{
    FOR_EACH (const Distribution, each, distributions)
        if (g_str_equal(path_name(each->metadata), path_name(wanted->metadata)))
            return TRUE;
    return FALSE;
}

/* A build installed it, perhaps from another file than the one that changed. */
static gboolean check_built(const Change *change, const Side *side,
                            const Distribution *distribution, const GPtrArray *others,
                            GError **error)
{
    if (compare_statements(change, distribution->name) != STATED_OTHERWISE ||
        !has_same_version(others, distribution))
        return TRUE;
    const Manifest *own = side == &change->sides->old ? change->old : change->new;
    if (manifest_allows(own, distribution->name, distribution->version))
        return TRUE;
    if (!is_loaded(distribution, side))
        return TRUE;
    return refuse(change, "the pinned version of", distribution->name, error);
}

/* The program would load it, if it were installed as this side declares. A new version of one that
 * the user does without changes nothing, unless it is a build that left it out. */
static gboolean check_failed_imports(const Change *change, const Side *side, GError **error)
{
    Difference missed = side_uses_venv(side) ? STATED_OTHERWISE : stated_by_alone(change, side);
    g_autoptr(GPtrArray) modules = run_failed_imports(side->last_run);
    FOR_EACH (const char, module, modules) {
        g_autoptr(GPtrArray) names = likely_distributions(module);
        FOR_EACH (const char, name, names)
            if (compare_statements(change, name) == missed)
                return refuse(change, "the optional dependency", name, error);
    }
    return TRUE;
}

static gboolean looks_for_plugins(const Side *side, const GPtrArray *distributions,
                                  const Sides *sides)
{
    FOR_EACH (const Distribution, each, distributions) {
        g_autofree char *file = g_build_filename(each->metadata, "entry_points.txt", nullptr);
        if (footprint_has(side->last_run->footprint, file, USE_CONSULTED) &&
            !distribution_is_the_projects(each, sides))
            return TRUE;
    }
    return FALSE;
}

/* As tool-extra is, which a program finds by listing the modules with its prefix. */
static gboolean is_named_as_plugin(const Sides *sides, const char *name)
{
    g_autoptr(GPtrArray) projects = string_set_sorted(sides->project_names);
    FOR_EACH (const char, project, projects)
        if (g_str_has_prefix(name, project) && name[strlen(project)] == '-')
            return TRUE;
    return FALSE;
}

/* As it must to ask importlib.metadata whether the distribution is installed. */
static gboolean is_asked_for_by_name(const Side *side, const char *name)
{
    if (!run_has_loaded(side->last_run, "importlib.metadata"))
        return FALSE;
    g_autofree char *quoted = g_strdup_printf("\"%s\"", name);
    g_autoptr(GPtrArray) seen = footprint_paths(side->last_run->footprint, USE_READ);
    FOR_EACH (const char, path, seen) {
        if (!g_str_has_suffix(path, ".py") || !path_under(path, side->root))
            continue;
        g_autofree char *text = file_text(path), *folded = normalized_name(text);
        if (strstr(g_strdelimit(folded, "'", '"'), quoted))
            return TRUE;
    }
    return FALSE;
}

/* No import names a plugin, so only installing a new requirement tells whether it is one. */
static gboolean check_new_plugins(const Change *change, const GPtrArray *distributions,
                                  GError **error)
{
    /* Most of what a lock file gains is for development. */
    gboolean reads_entry_points =
        !manifest_is_lock(change->new) &&
        looks_for_plugins(&change->sides->new, distributions, change->sides);
    g_autoptr(GHashTable) old = manifest_requirements(change->old);
    g_autoptr(GHashTable) missing = manifest_requirements(change->new);
    FOR_EACH (const Distribution, each, distributions)
        g_hash_table_remove(missing, each->name);
    g_autoptr(GPtrArray) names = string_set_sorted(missing);
    FOR_EACH (const char, name, names) {
        if (g_hash_table_contains(old, name) ||
            g_hash_table_contains(change->sides->project_names, name))
            continue;
        if (!reads_entry_points && !is_named_as_plugin(change->sides, name) &&
            !is_asked_for_by_name(&change->sides->new, name))
            continue;
        g_autofree char *recipe = recipe_for_dependency(change->sides, change->file, name);
        return FAIL(
            error,
            "%s adds %s, which is not installed, and may be a plugin that the command would load. "
            "If it is none, say so with --share %s. Otherwise give each side its own "
            "dependencies:\n%s",
            change->file, name, change->file, recipe);
    }
    return TRUE;
}

static gboolean check_scripts(const Change *change, const Side *side, GError **error)
{
    g_autoptr(GPtrArray) read = footprint_paths(side->last_run->footprint, USE_READ);
    FOR_EACH (const char, path, read) {
        if (!path_has_folder(path, "bin") || side_owns(side, path) || !file_is_script(path))
            continue;
        g_autofree char *old = manifest_script(change->old, path_name(path));
        g_autofree char *new = manifest_script(change->new, path_name(path));
        if (!g_str_equal(old, new))
            return refuse(change, "the script", path_name(path), error);
    }
    return TRUE;
}

/* A runner such as uv makes each script an environment, outside the copy. */
static gboolean is_own(const Change *change, const Side *side, const Distribution *distribution)
{
    const Side *other = side == &change->sides->old ? &change->sides->new : &change->sides->old;
    if (side_owns(side, distribution->metadata))
        return TRUE;
    return manifest_is_inline(change->new) &&
           !footprint_has(other->last_run->footprint, distribution->folder, USE_EXAMINED);
}

static gboolean check_side(const Change *change, const Side *side, const GPtrArray *distributions,
                           const GPtrArray *others, GError **error)
{
    FOR_EACH (const Distribution, each, distributions) {
        gboolean is_right = is_own(change, side, each)
                                ? check_built(change, side, each, others, error)
                                : check_shared(change, side, each, distributions, error);
        if (!is_right)
            return FALSE;
    }
    return check_failed_imports(change, side, error) && check_scripts(change, side, error);
}

static gboolean runs_pinned_python(const Change *change, const Side *side, const char *pin)
{
    const Trace *trace = side->last_run->trace;
    if (!*pin)
        return TRUE;
    /* Of a Python that the probe cannot enter, or that has a name for a pin, only this is known:
     * what chose it read the pin. */
    if (!trace || !trace->version || !g_ascii_isdigit(*pin))
        return sides_read(change->sides, change->file);
    gsize length = strspn(pin, "0123456789.");
    gboolean is_free_threaded = strstr(trace->version, "free-threading") != nullptr;
    return strncmp(trace->version, pin, length) == 0 && !g_ascii_isdigit(trace->version[length]) &&
           is_free_threaded == (pin[length] == 't');
}

static gboolean check_python(const Change *change, GError **error)
{
    const Sides *sides = change->sides;
    g_autofree char *old = manifest_python(change->old), *new = manifest_python(change->new);
    if (!*new || (!*old && !pins_tools(change->file)) || g_str_equal(old, new))
        return TRUE;
    if (runs_pinned_python(change, &sides->old, old) &&
        runs_pinned_python(change, &sides->new, new))
        return TRUE;
    return refuse(change, "the version of", "Python", error);
}

gboolean dependencies_check(const Sides *sides, GError **error)
{
    g_autoptr(GPtrArray) in_old = run_distributions(sides->old.last_run);
    g_autoptr(GPtrArray) in_new = run_distributions(sides->new.last_run);
    FOR_EACH (const char, file, sides->changed) {
        Role role = manifest_role(sides, file);
        if (role == ROLE_NONE)
            continue;
        g_autoptr(Manifest) old = manifest_read_as(&sides->old, file, role);
        g_autoptr(Manifest) new = manifest_read_as(&sides->new, file, role);
        Change change = {.sides = sides, .file = file, .old = old, .new = new};
        if (!check_python(&change, error) || !check_new_plugins(&change, in_new, error) ||
            !check_side(&change, &sides->old, in_old, in_new, error) ||
            !check_side(&change, &sides->new, in_new, in_old, error))
            return FALSE;
    }
    return TRUE;
}
