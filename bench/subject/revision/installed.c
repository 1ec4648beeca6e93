#include "installed.h"

#include "../../paths.h"
#include "../tree.h"
#include "build.h"
#include "distributions.h"
#include "manifests.h"

/* What the last run of one side took from outside. */
typedef struct {
    GPtrArray *distributions;
    GHashTable *scripts;        /* the names of those that it ran */
    GHashTable *failed_imports; /* normalized, so that they read as distributions' names */
} Outside;

static void outside_clear(Outside *outside)
{
    g_ptr_array_unref(outside->distributions);
    g_hash_table_unref(outside->scripts);
    g_hash_table_unref(outside->failed_imports);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outside, outside_clear)

static Outside outside_of(const Side *side)
{
    const Observation *run = side->last_run;
    Outside outside = {run_distributions(run), string_set_new(), string_set_new()};
    for (guint i = outside.distributions->len; i-- > 0;)
        if (side_owns(side, ((Distribution *)outside.distributions->pdata[i])->metadata))
            g_ptr_array_remove_index(outside.distributions, i);
    g_autoptr(GPtrArray) read = footprint_paths(run->footprint, USE_READ);
    FOR_EACH (const char, path, read)
        if (!side_owns(side, path) && path_has_folder(path, "bin") && file_is_script(path))
            g_hash_table_add(outside.scripts, g_strdup(path_name(path)));
    for (guint i = 0; run->trace && !side->venv && i < run->trace->modules->len; i++) {
        const TraceModule *module = run->trace->modules->pdata[i];
        if (!module->arrival && !strchr(module->name, '.') && *module->name != '_')
            g_hash_table_add(outside.failed_imports, normalized_name(module->name));
    }
    return outside;
}

/* A changed file that only an installer reads. */
typedef struct {
    const Sides *sides;
    const char *file;
    char *old, *new;
} Manifest;

typedef enum {
    STATED_ALIKE,
    STATED_BY_OLD_ALONE,
    STATED_BY_NEW_ALONE,
    STATED_OTHERWISE,
} Statement;

static Statement compare_statements(const Manifest *manifest, const char *name)
{
    g_autofree char *old = manifest_statements(manifest->file, manifest->old, name);
    g_autofree char *new = manifest_statements(manifest->file, manifest->new, name);
    if (g_str_equal(old, new))
        return STATED_ALIKE;
    if (*old && *new)
        return STATED_OTHERWISE;
    return *old ? STATED_BY_OLD_ALONE : STATED_BY_NEW_ALONE;
}

static gboolean refuse_manifest(const Manifest *manifest, const char *what, const char *name,
                                GError **error)
{
    g_autofree char *recipe = build_recipe(manifest->sides, manifest->file);
    return FAIL(error,
                "%s changes %s %s, which the command uses, but both sides would get the one "
                "installation that you have. Give each side its own:\n%s",
                manifest->file, what, name, recipe);
}

static gboolean is_projects_own(const Sides *sides, GHashTable *names,
                                const Distribution *distribution)
{
    return g_hash_table_contains(names, distribution->name) ||
           distribution_is_from(distribution, sides->checkout->top);
}

static gboolean entry_points_changed(const Manifest *manifest, const Side *side,
                                     const Distribution *distribution)
{
    g_autofree char *file = g_build_filename(distribution->metadata, "entry_points.txt", NULL);
    if (!footprint_has(side->last_run->footprint, file, USE_CONSULTED))
        return FALSE;
    g_autofree char *old = manifest_entry_points(manifest->old);
    g_autofree char *new = manifest_entry_points(manifest->new);
    return !g_str_equal(old, new);
}

static gboolean check_manifest(const Manifest *manifest, const Side *side, const Outside *outside,
                               GHashTable *project_names, GError **error)
{
    /* A dependency that a side alone declares is right for that side, if it is installed. */
    Statement own = side == &manifest->sides->old ? STATED_BY_OLD_ALONE : STATED_BY_NEW_ALONE;
    FOR_EACH (const Distribution, distribution, outside->distributions) {
        if (is_projects_own(manifest->sides, project_names, distribution)) {
            if (entry_points_changed(manifest, side, distribution))
                return refuse_manifest(manifest, "the entry points of", distribution->name, error);
            continue;
        }
        Statement stated = compare_statements(manifest, distribution->name);
        if (stated == STATED_ALIKE || stated == own)
            continue;
        g_autoptr(GPtrArray) loaded = distribution_loaded_files(distribution, side->last_run);
        if (loaded->len)
            return refuse_manifest(manifest, "the dependency", distribution->name, error);
    }
    g_autoptr(GPtrArray) failed = string_set_sorted(outside->failed_imports);
    FOR_EACH (const char, name, failed)
        if (compare_statements(manifest, name) == own)
            return refuse_manifest(manifest, "the optional dependency", name, error);
    g_autoptr(GPtrArray) scripts = string_set_sorted(outside->scripts);
    FOR_EACH (const char, name, scripts) {
        g_autofree char *old = manifest_script(manifest->old, name);
        g_autofree char *new = manifest_script(manifest->new, name);
        if (!g_str_equal(old, new))
            return refuse_manifest(manifest, "the script", name, error);
    }
    if (g_str_equal(path_name(manifest->file), ".python-version") && !side->venv)
        return refuse_manifest(manifest, "the version of", "Python", error);
    return TRUE;
}

static gboolean check_manifests(const Sides *sides, const Side *side, const Outside *outside,
                                GHashTable *project_names, GError **error)
{
    FOR_EACH (const char, file, sides->changed) {
        if (!may_be_manifest(file))
            continue;
        if (g_str_equal(path_name(file), ".python-version") && sides_read(sides, file))
            continue;
        g_autofree char *old_path = side_path(&sides->old, file), *old = file_text(old_path);
        g_autofree char *new_path = side_path(&sides->new, file), *new = file_text(new_path);
        Manifest manifest = {.sides = sides, .file = file, .old = old, .new = new};
        if (!check_manifest(&manifest, side, outside, project_names, error))
            return FALSE;
    }
    return TRUE;
}

/* What an installer adds to find the project: its scripts, its .pth file and an editable finder. */
static gboolean only_leads_to_project(const char *path)
{
    if (path_has_folder(path, "bin") && file_is_script(path))
        return TRUE;
    return g_str_has_suffix(path, ".pth") || strstr(path_name(path), "editable");
}

/* The first changed file that neither side read, and that is not only for people or for tests. */
static const char *unread_change(const Sides *sides, const char *pattern)
{
    FOR_EACH (const char, file, sides->changed)
        if (!is_prose(file) && !is_sample_material(file) &&
            g_regex_match_simple(pattern, file, G_REGEX_RAW, 0) && !sides_read(sides, file))
            return file;
    return NULL;
}

/* These have no twin by name: an extension, or a package that was renamed as it was installed. */
static gboolean check_own_distributions(const Sides *sides, const Side *side,
                                        const Outside *outside, GHashTable *project_names,
                                        GError **error)
{
    const char *change = unread_change(sides, "");
    FOR_EACH (const Distribution, distribution, outside->distributions) {
        if (!change || !is_projects_own(sides, project_names, distribution))
            continue;
        g_autoptr(GPtrArray) loaded = distribution_loaded_files(distribution, side->last_run);
        FOR_EACH (const char, path, loaded) {
            if (only_leads_to_project(path))
                continue;
            g_autofree char *recipe = build_recipe(sides, NULL);
            return FAIL(error,
                        SAME_CODE ": %s was built from the project, and would not follow the "
                                  "change to %s. Build it in each side:\n%s",
                        path, change, recipe);
        }
    }
    return TRUE;
}

static gboolean belongs_to_a_distribution(const Outside *outside, const Side *side,
                                          const char *path)
{
    FOR_EACH (const Distribution, distribution, outside->distributions) {
        g_autoptr(GPtrArray) loaded = distribution_loaded_files(distribution, side->last_run);
        if (g_ptr_array_find_with_equal_func(loaded, path, g_str_equal, NULL))
            return TRUE;
    }
    return FALSE;
}

/* Machine code from outside that nothing accounts for, or NULL. Free it. */
static char *unaccounted_machine_code(const Side *side, const Outside *outside)
{
    const Observation *run = side->last_run;
    g_autoptr(GPtrArray) read = footprint_paths(run->footprint, USE_READ);
    g_autoptr(GPtrArray) modules = run_modules(run);
    FOR_EACH (const ModuleFile, module, modules)
        if (g_str_has_suffix(module->path, ".so") && !side_owns(side, module->path) &&
            !belongs_to_a_distribution(outside, side, module->path))
            return g_strdup(module->path);
    /* A Python's own prefix holds the libraries of its standard modules. */
    const char *python = run->trace ? run->trace->executable : NULL;
    g_autofree char *prefix = python ? g_canonicalize_filename("../..", python) : g_strdup("/usr");
    FOR_EACH (const char, path, read) {
        gboolean is_code = footprint_has(run->footprint, path, USE_EXECUTED)
                               ? !file_is_script(path)
                               : path_is_library(path);
        gboolean is_system = g_regex_match_simple(
            "^(/usr)?/(s?bin|lib\\w*)/|-packages/|/startbench-probe", path, G_REGEX_RAW, 0);
        gboolean is_pythons = path_under(path, prefix) && !g_str_equal(prefix, "/usr");
        if (is_code && !is_system && !is_pythons && !side_owns(side, path))
            return g_strdup(path);
    }
    return NULL;
}

static gboolean check_compiled(const Sides *sides, const Side *side, const Outside *outside,
                               GError **error)
{
    const char *source = unread_change(sides, "\\.(c|cc|cpp|cxx|f90|go|h|hpp|pxd|pyx|rs|zig)$");
    if (!source)
        return TRUE;
    g_autofree char *code = unaccounted_machine_code(side, outside);
    gboolean is_python = side->last_run->trace != NULL;
    if (!code && (is_python || sides->request->build))
        return TRUE;
    return FAIL(error,
                SAME_CODE " unless %s is compiled for each: the command runs %s. Give --build a "
                          "command that compiles it inside the side; or, if the command does not "
                          "depend on it, --share %s",
                source, code ? code : "programs that may be made from it", source);
}

gboolean installed_check(const Sides *sides, GError **error)
{
    g_autoptr(GHashTable) project_names = manifests_project_names(sides);
    FOR_EACH_SIDE(side, sides)
    {
        g_auto(Outside) outside = outside_of(side);
        if (!check_manifests(sides, side, &outside, project_names, error) ||
            !check_own_distributions(sides, side, &outside, project_names, error) ||
            !check_compiled(sides, side, &outside, error))
            return FALSE;
    }
    return TRUE;
}
