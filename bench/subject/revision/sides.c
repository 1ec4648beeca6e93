#include "sides.h"

#include "../../paths.h"
#include "../cache.h"

char *side_path(const Side *side, const char *file)
{
    return g_build_filename(side->root, file, nullptr);
}

gboolean sides_lend(const Sides *sides, const Side *side, const char *file, GError **error)
{
    g_autofree char *copy = side_path(side, file);
    if (!path_passes_link(copy))
        cache_remove_at_release(copy);
    return checkout_copy_path(sides->checkout, file, side->root, error);
}

gboolean side_owns(const Side *side, const char *path)
{
    return path_under(path, side->root) || footprint_has_within(side->build, path, USE_CREATED);
}

gboolean side_uses_venv(const Side *side)
{
    if (!side->venv)
        return FALSE;
    g_autoptr(GPtrArray) read = footprint_paths(side->last_run->footprint, USE_READ);
    FOR_EACH (const char, path, read)
        if (path_under(path, side->venv))
            return TRUE;
    return FALSE;
}

void side_clear(Side *side)
{
    g_free(side->key);
    g_free(side->label);
    g_free(side->entry);
    g_free(side->parent);
    g_free(side->root);
    g_free(side->venv);
    g_clear_pointer(&side->files, g_hash_table_unref);
    g_clear_pointer(&side->absent, g_ptr_array_unref);
    g_clear_pointer(&side->launch, launch_free);
    g_clear_pointer(&side->build, footprint_free);
    g_clear_pointer(&side->steps, g_ptr_array_unref);
    if (side->first_run != side->last_run)
        observation_free(side->first_run);
    g_clear_pointer(&side->last_run, observation_free);
}

void sides_clear(Sides *sides)
{
    g_clear_pointer(&sides->changed, g_ptr_array_unref);
    g_clear_pointer(&sides->by_name, g_hash_table_unref);
    g_clear_pointer(&sides->borrowed, g_hash_table_unref);
    g_clear_pointer(&sides->project_names, g_hash_table_unref);
    g_clear_pointer(&sides->shared, g_ptr_array_unref);
    FOR_EACH_SIDE (side, sides)
        side_clear(side);
    g_clear_pointer(&sides->checkout, checkout_free);
}

gboolean sides_have(const Sides *sides, const char *file)
{
    return g_hash_table_contains(sides->old.files, file) ||
           g_hash_table_contains(sides->new.files, file);
}

gboolean sides_differ_in(const Sides *sides, const char *file)
{
    const GPtrArray *changed = sides->changed;
    return changed->len &&
           bsearch(&file, changed->pdata, changed->len, sizeof file, compare_strings) != nullptr;
}

gboolean sides_share(const Sides *sides, const char *file)
{
    return path_under_any(file, sides->shared);
}

gboolean sides_read(const Sides *sides, const char *file)
{
    FOR_EACH_SIDE (side, sides) {
        g_autofree char *path = side_path(side, file), *real = path_resolved(path);
        if (footprint_has_loaded(side->last_run->footprint, real))
            return TRUE;
    }
    return FALSE;
}

const GPtrArray *sides_named(const Sides *sides, const char *name)
{
    static const GPtrArray none;
    const GPtrArray *files = g_hash_table_lookup(sides->by_name, name);
    return files ? files : &none;
}

gboolean is_named_for_version(const char *file)
{
    return g_regex_match_simple("(?<![a-z])version(?![a-z])", path_name(file),
                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

gboolean is_sample_material(const char *file)
{
    static const char *const folders[] = {"test",     "tests",   "doc",   "docs", "examples",
                                          "fixtures", "testing", "mocks", "stubs"};
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++)
        if (path_has_folder(file, folders[i]))
            return TRUE;
    return FALSE;
}
