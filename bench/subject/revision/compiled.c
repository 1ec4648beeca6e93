#include "compiled.h"

#include "../../paths.h"
#include "../tree.h"
#include "distributions.h"
#include "manifests.h"
#include "recipe.h"

#define COMPILED_SOURCE "\\.(c|cc|cpp|cxx|f90|go|h|hpp|pxd|pyx|rs|zig)$"

/* The first changed file of this pattern that neither side read, and that is not only for people or
 * for tests. */
static const char *unread_change(const Sides *sides, const char *pattern)
{
    FOR_EACH (const char, file, sides->changed) {
        if (is_prose(file) || is_sample_material(file) || *file == '.')
            continue;
        if (g_regex_match_simple(pattern, file, G_REGEX_RAW, 0) && !sides_read(sides, file))
            return file;
    }
    return nullptr;
}

/* What an installer adds to find the project: its scripts, its .pth file and an editable finder. */
static gboolean only_leads_to_project(const char *path)
{
    if (path_has_folder(path, "bin") && file_is_script(path))
        return TRUE;
    return g_str_has_suffix(path, ".pth") || strstr(path_name(path), "editable");
}

/* These have no twin by name: an extension, or a package that was renamed as it was installed. */
static gboolean check_own_distributions(const Sides *sides, const Side *side,
                                        const GPtrArray *distributions, GError **error)
{
    const char *change = unread_change(sides, "");
    FOR_EACH (const Distribution, distribution, distributions) {
        if (!change || side_owns(side, distribution->metadata) ||
            !distribution_is_the_projects(distribution, sides))
            continue;
        g_autoptr(GPtrArray) loaded = distribution_loaded_files(distribution, side->last_run);
        FOR_EACH (const char, path, loaded) {
            if (only_leads_to_project(path))
                continue;
            g_autofree char *recipe = recipe_for_own_venvs(sides);
            return FAIL(error,
                        SAME_CODE ": %s was built from the project, and would not follow the "
                                  "change to %s. Build it in each side:\n%s",
                        path, change, recipe);
        }
    }
    return TRUE;
}

static GHashTable *files_of_distributions(const GPtrArray *distributions, const Observation *run)
{
    GHashTable *files = string_set_new();
    FOR_EACH (const Distribution, distribution, distributions) {
        g_autoptr(GPtrArray) loaded = distribution_loaded_files(distribution, run);
        FOR_EACH (const char, path, loaded)
            g_hash_table_add(files, g_strdup(path));
    }
    return files;
}

static gboolean comes_with_host(const char *path, const Observation *run)
{
    if (strstr(path, "-packages/"))
        return FALSE;
    if (g_regex_match_simple("^(/usr)?/(s?bin|lib\\w*)/", path, G_REGEX_RAW, 0))
        return TRUE;
    /* A Python's own prefix holds the libraries of its standard modules. */
    const char *python = run->trace ? run->trace->executable : nullptr;
    g_autofree char *prefix = python ? g_canonicalize_filename("../..", python) : nullptr;
    return prefix && !g_str_equal(prefix, "/usr") && path_under(path, prefix);
}

/* Machine code from outside the side that nothing accounts for, or nullptr. */
static const char *unaccounted_machine_code(const Side *side, const GPtrArray *distributions)
{
    const Observation *run = side->last_run;
    g_autoptr(GHashTable) installed = files_of_distributions(distributions, run);
    g_autoptr(GPtrArray) read = footprint_paths(run->footprint, USE_READ);
    FOR_EACH (const char, path, read) {
        gboolean is_program = footprint_has(run->footprint, path, USE_EXECUTED);
        gboolean is_code = is_program ? !file_is_script(path) : path_is_library(path);
        if (is_code && !side_owns(side, path) && !g_hash_table_contains(installed, path) &&
            !comes_with_host(path, run))
            return path;
    }
    return nullptr;
}

static gboolean check_machine_code(const Sides *sides, const Side *side,
                                   const GPtrArray *distributions, GError **error)
{
    const char *source = unread_change(sides, COMPILED_SOURCE);
    if (!source)
        return TRUE;
    const char *code = unaccounted_machine_code(side, distributions);
    gboolean is_python = side->last_run->trace != nullptr;
    if (!code && (is_python || sides->request->build))
        return TRUE;
    return FAIL(error,
                SAME_CODE " unless %s is compiled for each: the command runs %s. Give --build a "
                          "command that compiles it inside the side; or, if the command does not "
                          "depend on it, --share %s",
                source, code ? code : "programs that may be made from it", source);
}

gboolean compiled_check(const Sides *sides, GError **error)
{
    FOR_EACH_SIDE (side, sides) {
        g_autoptr(GPtrArray) distributions = run_distributions(side->last_run);
        if (!check_own_distributions(sides, side, distributions, error) ||
            !check_machine_code(sides, side, distributions, error))
            return FALSE;
    }
    return TRUE;
}
