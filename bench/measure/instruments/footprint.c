#include "footprint.h"

#include "../../paths.h"

Footprint *footprint_new()
{
    Footprint *footprint = g_new0(Footprint, 1);
    footprint->uses = string_set_new();
    footprint->readings = string_set_new();
    footprint->aliases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return footprint;
}

void footprint_free(Footprint *footprint)
{
    g_hash_table_unref(footprint->uses);
    g_hash_table_unref(footprint->readings);
    g_hash_table_unref(footprint->aliases);
    g_free(footprint);
}

static Use uses_of(const Footprint *footprint, const char *path)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(footprint->uses, path));
}

void footprint_add(Footprint *footprint, const char *path, Use use)
{
    Use before = uses_of(footprint, path);
    /* A file that is removed and made anew was there all the same. */
    if (before & USE_WRITTEN)
        use &= ~USE_CREATED;
    if (use & ~before)
        g_hash_table_insert(footprint->uses, g_strdup(path), GUINT_TO_POINTER(before | use));
}

guint footprint_readings(const Footprint *footprint, const char *path)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(footprint->readings, path));
}

void footprint_set_readings(Footprint *footprint, const char *path, guint count)
{
    g_hash_table_insert(footprint->readings, g_strdup(path), GUINT_TO_POINTER(count));
}

void footprint_merge(Footprint *footprint, const Footprint *other)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, other->uses);
    for (gpointer path, use; g_hash_table_iter_next(&each, &path, &use);)
        footprint_add(footprint, path, GPOINTER_TO_UINT(use));
}

gboolean footprint_has(const Footprint *footprint, const char *path, Use uses)
{
    return (uses_of(footprint, path) & uses) != 0;
}

gboolean footprint_has_within(const Footprint *footprint, const char *path, Use uses)
{
    g_autofree char *prefix = g_strdup(path);
    for (char *end = prefix + strlen(prefix); end; end = strrchr(prefix, '/')) {
        *end = '\0';
        if (footprint_has(footprint, prefix, uses))
            return TRUE;
    }
    return FALSE;
}

GPtrArray *footprint_paths(const Footprint *footprint, Use uses)
{
    GPtrArray *paths = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, footprint->uses);
    for (gpointer path, use; g_hash_table_iter_next(&each, &path, &use);)
        if (GPOINTER_TO_UINT(use) & uses)
            g_ptr_array_add(paths, path);
    g_ptr_array_sort(paths, compare_strings);
    return paths;
}

/* Python looks at a source before it takes the bytecode, wherever that is kept. */
gboolean footprint_has_loaded(const Footprint *footprint, const char *path)
{
    Use uses = g_str_has_suffix(path, ".py") ? USE_READ | USE_EXAMINED : USE_READ;
    return footprint_has(footprint, path, uses);
}

const char *footprint_find_named(const Footprint *footprint, const char *name, Use uses)
{
    g_autoptr(GPtrArray) paths = footprint_paths(footprint, uses);
    FOR_EACH (const char, path, paths)
        if (g_str_equal(path_name(path), name))
            return path;
    return nullptr;
}
