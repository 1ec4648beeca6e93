#include "placement.h"

#include "../../paths.h"

/* These cannot come from disk: they are what reads it. */
static const char *const bootstrap[] = {"_frozen_importlib", "_frozen_importlib_external",
                                        "zipimport", nullptr};

static void module_free(gpointer data)
{
    PlacedModule *module = data;
    g_free(module->name);
    g_free(module->file);
    g_free(module);
}

void placement_add(GPtrArray *modules, const char *name, const char *file, Place place)
{
    PlacedModule *module = g_new(PlacedModule, 1);
    *module = (PlacedModule){.name = g_strdup(name), .file = g_strdup(file), .place = place};
    g_ptr_array_add(modules, module);
}

gboolean placement_has(const GPtrArray *modules, const char *name)
{
    FOR_EACH (const PlacedModule, module, modules)
        if (g_str_equal(module->name, name))
            return TRUE;
    return FALSE;
}

/* A file that is gone was made by the program, and one with no source cannot be compiled. */
static gboolean has_source(const Arrival *arrival)
{
    if (!*arrival->file)
        return g_str_equal(arrival->how, "frozen") || g_str_equal(arrival->how, "static");
    return g_str_has_suffix(arrival->file, ".py") &&
           g_file_test(arrival->file, G_FILE_TEST_IS_REGULAR);
}

static Place place_of(const Strategy *strategy, const Arrival *arrival)
{
    if (g_strv_contains(bootstrap, arrival->name))
        return strategy->bootstrap;
    if (!*arrival->file)
        return strategy->modules;
    /* A custom loader may transform its source, so it is left to find its own bytecode. */
    if (!arrival->plain_loader)
        return PLACE_AS_STOCK;
    gboolean stays_on_disk = strategy->is_core_only || strategy->modules == PLACE_AS_STOCK;
    return stays_on_disk ? PLACE_PYC : strategy->modules;
}

GPtrArray *placement_new(const Strategy *strategy, const Trace *stock)
{
    GPtrArray *modules = g_ptr_array_new_with_free_func(module_free);
    g_autoptr(GHashTable) known = string_set_new();
    FOR_EACH (const Arrival, arrival, stock->arrivals) {
        if (arrival->in_child || !has_source(arrival))
            continue;
        if (g_hash_table_add(known, g_strconcat(arrival->name, "\n", arrival->file, nullptr)))
            placement_add(modules, arrival->name, arrival->file, place_of(strategy, arrival));
    }
    for (const char *const *name = strategy->extra_modules; name && *name; name++)
        if (!placement_has(modules, *name))
            placement_add(modules, *name, "", strategy->modules);
    return modules;
}
