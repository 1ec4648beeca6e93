#include "module_sets.h"

enum {
    STATEMENTS_NAMED = 8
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

static const Member *find(ModuleSet *set, const char *name)
{
    gsize size;
    const Member *modules = g_bytes_get_data(set, &size);
    return size && name ? bsearch(&(Member){.name = name}, modules, size / sizeof *modules,
                                  sizeof *modules, by_name)
                        : nullptr;
}

/* The module of that name, if it is in `set` alone. */
static const Member *find_new(ModuleSet *set, ModuleSet *other, const char *name)
{
    return find(other, name) ? nullptr : find(set, name);
}

/* The new module that a new one came with: its importer, or else its package. */
static const Member *first_of_its_kind(ModuleSet *set, ModuleSet *other, const Member *module)
{
    /* A damaged file may hold a circle. */
    for (gsize left = g_bytes_get_size(set) / sizeof *module; left; left--) {
        const char *dot = strrchr(module->name, '.');
        g_autofree char *package = dot ? g_strndup(module->name, dot - module->name) : nullptr;
        const Member *above = find_new(set, other, module->importer);
        if (!above)
            above = find_new(set, other, package);
        if (!above)
            break;
        module = above;
    }
    return module;
}

typedef struct {
    const Member *module;
    int modules; /* that came with it */
} Statement;

static int largest_first(const void *left, const void *right)
{
    return ((const Statement *)right)->modules - ((const Statement *)left)->modules;
}

json_t *module_set_difference(ModuleSet *set, ModuleSet *other)
{
    if (!set || !other || set == other)
        return nullptr;
    gsize size;
    const Member *modules = g_bytes_get_data(set, &size);
    g_autoptr(GArray) statements = g_array_new(FALSE, TRUE, sizeof(Statement));
    g_array_set_size(statements, size / sizeof *modules);
    int count = 0, roots = 0;
    for (gsize i = 0; i < statements->len; i++) {
        if (find(other, modules[i].name))
            continue;
        const Member *root = first_of_its_kind(set, other, &modules[i]);
        Statement *statement = &g_array_index(statements, Statement, root - modules);
        statement->module = root;
        roots += !statement->modules++;
        count++;
    }
    if (!count)
        return nullptr;
    g_array_sort(statements, largest_first);
    json_t *named = json_array();
    for (int i = 0; i < MIN(roots, STATEMENTS_NAMED); i++) {
        const Statement *each = &g_array_index(statements, Statement, i);
        json_array_append_new(named,
                              json_pack("{ss ss* si}", "name", each->module->name, "importer",
                                        each->module->importer, "modules", each->modules));
    }
    return json_pack("{si so si}", "count", count, "statements", named, "left_out",
                     MAX(roots - STATEMENTS_NAMED, 0));
}
