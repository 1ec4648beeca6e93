#include "lookups.h"

#include "../../paths.h"

static void lookup_free(gpointer lookup)
{
    g_free(((Lookup *)lookup)->source);
    g_free(lookup);
}

/* A tag may hold dots, as pytest's does, and so may a stem. nullptr if there is no such file. */
static char *source_in(const char *folder, const char *pyc_name)
{
    g_autofree char *stem = g_strndup(pyc_name, strlen(pyc_name) - strlen(".pyc"));
    for (char *dot; (dot = strrchr(stem, '.'));) {
        *dot = '\0';
        g_autofree char *source = g_strdup_printf("%s/%s.py", folder, stem);
        if (g_file_test(source, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&source);
    }
    return nullptr;
}

/* Under a pycache_prefix, whoever chose it, the path ends in the source's folder. */
static char *find_source(const char *pyc)
{
    g_autofree char *folder = g_path_get_dirname(pyc);
    if (g_str_equal(path_name(folder), "__pycache__")) {
        *strrchr(folder, '/') = '\0';
        return source_in(folder, path_name(pyc));
    }
    for (const char *end = folder; (end = strchr(end + 1, '/'));) {
        if (!g_file_test(end, G_FILE_TEST_IS_DIR))
            continue;
        g_autofree char *real = path_resolved(end);
        char *source = source_in(real, path_name(pyc));
        if (source)
            return source;
    }
    return nullptr;
}

static GHashTable *placed_sources(const Trace *trace)
{
    GHashTable *sources = string_set_new();
    if (!trace)
        return sources;
    FOR_EACH (const Arrival, arrival, trace->arrivals)
        if (arrival->plain_loader && !arrival->in_child)
            g_hash_table_add(sources, path_resolved(arrival->file));
    return sources;
}

static gboolean has_standard_name(const char *pyc, const char *cache_tag, int optimize)
{
    if (!cache_tag)
        return FALSE;
    g_autofree char *ending = optimize ? g_strdup_printf(".%s.opt-%d.pyc", cache_tag, optimize)
                                       : g_strdup_printf(".%s.pyc", cache_tag);
    return g_str_has_suffix(pyc, ending);
}

GPtrArray *lookups_of(const Observation *seen, const char *cache_tag)
{
    GPtrArray *lookups = g_ptr_array_new_with_free_func(lookup_free);
    g_autoptr(GHashTable) placed = placed_sources(seen->trace);
    g_autoptr(GPtrArray) paths = footprint_paths(seen->footprint, USE_READ | USE_MISSING);
    int optimize = seen->trace ? seen->trace->optimize : 0;
    FOR_EACH (const char, path, paths) {
        char *source = g_str_has_suffix(path, ".pyc") ? find_source(path) : nullptr;
        if (!source)
            continue;
        g_autofree char *real = path_resolved(source);
        gboolean is_standard = has_standard_name(path, cache_tag, optimize);
        Lookup *lookup = g_new(Lookup, 1);
        *lookup = (Lookup){
            .pyc = path,
            .source = source,
            .is_standard = is_standard,
            .is_placed = is_standard && g_hash_table_contains(placed, real),
            .is_compiled = footprint_has(seen->footprint, real, USE_COMPILED),
            .is_generated = footprint_has(seen->footprint, real, USE_WRITTEN),
        };
        g_ptr_array_add(lookups, lookup);
    }
    return lookups;
}
