#include "products.h"

#include "../../paths.h"
#include "imports.h"
#include "recipe.h"

static gboolean share_package(const char *tail, const char *other_tail)
{
    gsize length = strcspn(tail, "/.");
    return length == strcspn(other_tail, "/.") && strncmp(tail, other_tail, length) == 0;
}

static gboolean has_module(const GPtrArray *modules, const char *tail)
{
    FOR_EACH (const ModuleFile, module, modules)
        if (g_str_equal(module->tail, tail))
            return TRUE;
    return FALSE;
}

static gboolean has_missed_module(const Observation *run, const char *tail)
{
    g_autofree char *name = g_strdelimit(g_strndup(tail, strcspn(tail, ".")), "/", '.');
    return run->trace &&
           g_ptr_array_find_with_equal_func(run->trace->unfound, name, g_str_equal, nullptr);
}

/* Whether the redirected command goes without a file of the installed package, which it read
 * before. `after` are the modules that it now loads. */
static gboolean is_lost(const Sides *sides, const Side *side, const GPtrArray *after,
                        const char *tail)
{
    if (g_str_has_suffix(tail, ".so"))
        return !has_module(after, tail);
    const char *name = path_name(tail);
    if (sides_named(sides, name)->len || is_named_for_version(name))
        return FALSE;
    if (g_str_has_suffix(tail, ".py"))
        return has_missed_module(side->last_run, tail);
    return !footprint_find_named(side->last_run->footprint, name, USE_READ | USE_WRITTEN);
}

/* The first file that was lost with this module's package, or nullptr. `sources` are those that the
 * command read before. */
static const char *lost_beside(const Sides *sides, const Side *side, const ModuleFile *module,
                               const GPtrArray *sources, const GPtrArray *after)
{
    FOR_EACH (const char, source, sources) {
        const char *tail = path_under(source, module->root);
        if (!tail || !share_package(tail, module->tail))
            continue;
        /* What git ignores in the working tree itself is ignored.h's matter. */
        if (checkout_own_path(sides->checkout, source) && !path_is_library(source))
            continue;
        if (is_lost(sides, side, after, tail))
            return source;
    }
    return nullptr;
}

/* Whether the package is new to the set. */
static gboolean add_package(GHashTable *packages, const ModuleFile *module)
{
    int length = (int)strcspn(module->tail, "/.");
    return g_hash_table_add(packages,
                            g_strdup_printf("%s/%.*s", module->root, length, module->tail));
}

static gboolean check_redirected(const Sides *sides, const Side *side, GError **error)
{
    g_autoptr(GHashTable) packages = string_set_new();
    g_autoptr(GPtrArray) before = run_modules(side->first_run), after = run_modules(side->last_run);
    g_autoptr(GPtrArray) read = footprint_paths(side->first_run->footprint, USE_READ);
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const char, path, read)
        g_ptr_array_add(sources, path_of_source(path));
    FOR_EACH (const ModuleFile, module, before) {
        if (!imports_have_twin(sides, side, module) || !add_package(packages, module))
            continue;
        const char *lost = lost_beside(sides, side, module, sources, after);
        if (!lost)
            continue;
        g_autofree char *recipe = recipe_for_own_venvs(sides);
        return FAIL(error,
                    "the command loads %s, which is %s from the project and which a copy "
                    "of the sources lacks. Build it in each side:\n%s",
                    lost, path_is_library(lost) ? "compiled" : "built", recipe);
    }
    return TRUE;
}

static gboolean check_installed(const Side *side, const Distribution *installed,
                                const ModuleFile *module, GError **error)
{
    g_autoptr(GPtrArray) files = distribution_files(installed);
    FOR_EACH (const char, path, files) {
        const char *tail = path_under(path, installed->folder);
        if (!tail || !share_package(tail, module->tail))
            continue;
        g_autofree char *source = g_build_filename(module->root, tail, nullptr);
        if (!g_file_test(source, G_FILE_TEST_EXISTS))
            return FAIL(error,
                        "in %s, the command loads %s from the sources, and not the package that "
                        "--build installed, which also has %s. Run that one: by its script, or "
                        "with -I before -m",
                        side->label, module->tail, tail);
    }
    return TRUE;
}

/* With -m, the working folder comes before the venv. */
static gboolean check_shadowed(const Side *side, GError **error)
{
    g_autoptr(GHashTable) packages = string_set_new();
    g_autoptr(GPtrArray) modules = run_modules(side->last_run);
    g_autoptr(GPtrArray) distributions = run_distributions(side->last_run);
    FOR_EACH (const ModuleFile, module, modules) {
        const char *file = path_under(module->path, side->root);
        if (!file || !g_hash_table_contains(side->files, file) || !add_package(packages, module))
            continue;
        FOR_EACH (const Distribution, each, distributions)
            if (side_owns(side, each->metadata) && !check_installed(side, each, module, error))
                return FALSE;
    }
    return TRUE;
}

gboolean products_check(const Sides *sides, const Side *side, GError **error)
{
    return check_redirected(sides, side, error) && (!side->venv || check_shadowed(side, error));
}
