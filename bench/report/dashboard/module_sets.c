#include "module_sets.h"

enum {
    MODULES_NAMED = 50
};

/* A set is an array of these, sorted by name. The strings are interned, so that equal sets are
 * equal bytes. */
typedef struct {
    const char *name, *importer;
} Member;

struct ModuleSets {
    GStringChunk *names;
    GHashTable *known;
};

ModuleSets *module_sets_new()
{
    ModuleSets *sets = g_new(ModuleSets, 1);
    sets->names = g_string_chunk_new(4096);
    sets->known =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, nullptr);
    return sets;
}

void module_sets_free(ModuleSets *sets)
{
    g_string_chunk_free(sets->names);
    g_hash_table_unref(sets->known);
    g_free(sets);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const Member *)left)->name, ((const Member *)right)->name);
}

ModuleSet *module_sets_add(ModuleSets *sets, const Arm *arm)
{
    if (!arm->modules)
        return nullptr;
    Member *modules = g_new0(Member, named_list_length(arm->modules) + 1);
    gsize count = 0;
    FOR_EACH (const Module, module, arm->modules->items) {
        if (!module->arrival)
            continue;
        Member *member = &modules[count++];
        member->name = g_string_chunk_insert_const(sets->names, module->name);
        if (module->importer)
            member->importer = g_string_chunk_insert_const(sets->names, module->importer);
    }
    qsort(modules, count, sizeof *modules, by_name);
    g_autoptr(GBytes) set = g_bytes_new_take(modules, count * sizeof *modules);
    if (!g_hash_table_contains(sets->known, set))
        g_hash_table_add(sets->known, g_bytes_ref(set));
    return g_hash_table_lookup(sets->known, set);
}

static gboolean has(ModuleSet *set, const Member *module)
{
    gsize size;
    const Member *modules = g_bytes_get_data(set, &size);
    return size && bsearch(module, modules, size / sizeof *modules, sizeof *modules, by_name);
}

json_t *module_set_difference(ModuleSet *set, ModuleSet *other)
{
    if (!set || !other || set == other)
        return nullptr;
    gsize size;
    const Member *modules = g_bytes_get_data(set, &size);
    g_autoptr(json_t) first = json_array();
    int count = 0;
    for (gsize i = 0; i < size / sizeof *modules; i++)
        if (!has(other, &modules[i]) && count++ < MODULES_NAMED)
            json_array_append_new(first, json_pack("{ss ss*}", "name", modules[i].name, "importer",
                                                   modules[i].importer));
    return count ? json_pack("{si sO}", "count", count, "first", first) : nullptr;
}
