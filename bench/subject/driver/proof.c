#include "proof.h"

#include "../../paths.h"
#include "../cache.h"
#include "lookups.h"
#include "output.h"

enum {
    /* A line that is the same in this many runs of stock does not vary by itself. */
    MOST_RUNS_OF_STOCK = 7
};

static gboolean check_ending(const Observation *seen, GError **error)
{
    if (seen->failure)
        return FAIL(error, "the program %s", seen->failure->message);
    if (!seen->trace)
        return FAIL(error,
                    "the program could not be probed, so nothing shows how it loads modules");
    return TRUE;
}

/* A module may have no file in one arm and one in another, so its name alone is a key too. */
static void expect(GHashTable *expected, const char *name, const char *file, const char *how)
{
    g_hash_table_insert(expected, g_strconcat(name, "\n", file, nullptr), (char *)how);
    g_hash_table_insert(expected, g_strdup(name), (char *)how);
}

/* `modules` is nullptr for stock itself. */
static GHashTable *expected_arrivals(const Trace *stock, const GPtrArray *modules)
{
    GHashTable *expected = string_set_new();
    FOR_EACH (const Arrival, arrival, stock->arrivals)
        if (!arrival->in_child)
            expect(expected, arrival->name, arrival->file, arrival->how);
    if (!modules)
        return expected;
    FOR_EACH (const PlacedModule, module, modules) {
        Place place = module->place;
        if (place != PLACE_AS_STOCK)
            expect(expected, module->name, module->file, place_names[place]);
    }
    return expected;
}

static gboolean check_arrivals(const Trace *trace, const Trace *stock, const GPtrArray *modules,
                               GError **error)
{
    g_autoptr(GHashTable) expected = expected_arrivals(stock, modules);
    g_autoptr(GPtrArray) wrong = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const Arrival, arrival, trace->arrivals) {
        if (arrival->in_child || arrival->incidental)
            continue;
        g_autofree char *key = g_strconcat(arrival->name, "\n", arrival->file, nullptr);
        const char *wanted = g_hash_table_lookup(expected, key);
        if (!wanted)
            wanted = g_hash_table_lookup(expected, arrival->name);
        if (wanted && !g_str_equal(wanted, arrival->how))
            g_ptr_array_add(wrong, g_strdup_printf("%s arrived as %s, not %s", arrival->name,
                                                   arrival->how, wanted));
    }
    if (!wrong->len)
        return TRUE;
    g_autofree char *listed = name_some(wrong, 3);
    return FAIL(error, "the arm did not keep to its strategy: %s", listed);
}

/* Whether its bytecode is still valid at a given start is a matter of the clock. */
static gboolean check_unwritten(const Driver *driver, const Footprint *footprint, GError **error)
{
    FOR_EACH (const PlacedModule, module, driver->modules) {
        if (!*module->file || module->place == PLACE_SOURCE || module->place == PLACE_AS_STOCK)
            continue;
        g_autofree char *file = path_resolved(module->file);
        if (footprint_has(footprint, file, USE_WRITTEN))
            return FAIL(error,
                        "the program rewrites its module %s (%s), so no code that was made "
                        "beforehand is true to it: only stock and source can measure it",
                        module->name, module->file);
    }
    return TRUE;
}

/* The probe sees neither a forked child nor a loader such as pytest's. */
static gboolean check_own_bytecode(const Cell *cell, const Observation *seen, GError **error)
{
    if (!cell->overlay)
        return TRUE;
    const Observation *stock = cell->stock->seen;
    g_autoptr(GPtrArray) lookups = lookups_of(stock, cell->python->cache_tag);
    g_autoptr(GHashTable) placed = string_set_new();
    FOR_EACH (const Lookup, lookup, lookups)
        if (lookup->is_placed)
            g_hash_table_add(placed, g_strdup(lookup->source));
    FOR_EACH (const Lookup, lookup, lookups) {
        if (lookup->is_compiled || g_hash_table_contains(placed, lookup->source))
            continue;
        if (footprint_has(seen->footprint, lookup->source, USE_COMPILED))
            return FAIL(error, "the program compiles %s, whose bytecode it reads under stock",
                        lookup->source);
    }
    return TRUE;
}

/* What `one` imported and `other` did not; nullptr if there is nothing. Free it. */
static char *modules_only_in(const Trace *one, const Trace *other)
{
    g_autoptr(GHashTable) names = string_set_new();
    FOR_EACH (const Arrival, arrival, one->arrivals)
        if (!arrival->in_child && !arrival->incidental)
            g_hash_table_add(names, g_strdup(arrival->name));
    FOR_EACH (const Arrival, arrival, other->arrivals)
        if (!arrival->in_child)
            g_hash_table_remove(names, arrival->name);
    g_autoptr(GPtrArray) sorted = string_set_sorted(names);
    return sorted->len ? name_some(sorted, 5) : nullptr;
}

static gboolean compiles_any(const Trace *trace)
{
    FOR_EACH (const Arrival, arrival, trace->arrivals)
        if (!arrival->in_child && g_str_equal(arrival->how, "source"))
            return TRUE;
    return FALSE;
}

static gboolean check_module_set(const Trace *trace, const Trace *stock, gboolean may_add,
                                 GError **error)
{
    g_autofree char *extra = modules_only_in(trace, stock);
    if (extra && !may_add)
        return FAIL(error, "the program loaded %s, which it did not under stock", extra);
    g_autofree char *missing = modules_only_in(stock, trace);
    if (missing)
        return FAIL(error, "the program did not load %s, as it did under stock", missing);
    return TRUE;
}

/* Stock runs again until the line proves to vary there too, and at least once, since what it prints
 * may have changed with time. */
static gboolean find_other_output(const Driver *driver, const Observation *seen,
                                  GError **difference, GError **error)
{
    Cell *cell = driver->cell;
    if (!cell->outputs->len)
        g_ptr_array_add(cell->outputs, output_new(cell->stock->seen, cell->prefix, nullptr));
    g_autoptr(Output) output =
        output_new(seen, driver->built.bytecode_folder, driver->built.aliases);
    for (guint repeats = 0; !output_compare(output, cell->outputs, difference); repeats++) {
        if (repeats && cell->outputs->len >= MOST_RUNS_OF_STOCK) {
            g_prefix_error(difference, "the program behaved differently from stock: ");
            return TRUE;
        }
        g_clear_error(difference);
        g_autoptr(Observation) again = cell_observe(cell->stock->launch, error);
        if (!again)
            return FALSE;
        /* What a failed run printed would pass for lines that vary. */
        if (!check_ending(again, difference))
            return TRUE;
        g_ptr_array_add(cell->outputs, output_new(again, cell->prefix, nullptr));
    }
    return TRUE;
}

/* These are the checks that a damaged entry of the cache would fail. */
static gboolean check_loading(const Driver *driver, const Observation *seen, GError **error)
{
    const Cell *cell = driver->cell;
    if (check_ending(seen, error) &&
        check_arrivals(seen->trace, cell->stock->seen->trace, driver->modules, error) &&
        check_own_bytecode(cell, seen, error))
        return TRUE;
    for (char **entry = driver->built.entries; *entry; entry++)
        cache_mark_damaged(*entry);
    return FALSE;
}

static gboolean check_modules(const Driver *driver, const Observation *seen, GError **error)
{
    if (!check_unwritten(driver, seen->footprint, error) || !check_loading(driver, seen, error))
        return FALSE;
    if (driver->strategy->skips_modules)
        return TRUE;
    /* Reading an archive takes modules of its own. */
    gboolean may_add = driver->strategy->modules == PLACE_ZIP && !compiles_any(seen->trace);
    return check_module_set(seen->trace, driver->cell->stock->seen->trace, may_add, error);
}

static void fail_arm(Arm *arm, GError *flaw)
{
    if (arm_rounds(arm))
        g_prefix_error(&flaw, "after it was measured, ");
    arm_set_aside(arm, ARM_FAILED, flaw->message);
}

gboolean proof_judge_driver(const Driver *driver, const Observation *seen, GError **error)
{
    g_autoptr(GError) flaw = nullptr;
    if (check_modules(driver, seen, &flaw) && !find_other_output(driver, seen, &flaw, error))
        return FALSE;
    if (flaw && arm_rounds(driver->arm))
        fail_arm(driver->arm, flaw);
    else if (flaw)
        driver_give_up(driver, flaw->message);
    return TRUE;
}

gboolean proof_repeat_stock(const Cell *cell, GError **error)
{
    const Trace *first = cell->stock->seen->trace;
    if (!first)
        return TRUE;
    g_autoptr(Observation) seen = cell_observe(cell->stock->launch, error);
    if (!seen)
        return FALSE;
    g_autoptr(GError) flaw = nullptr;
    if (!check_ending(seen, &flaw) || !check_arrivals(seen->trace, first, nullptr, &flaw) ||
        !check_module_set(seen->trace, first, FALSE, &flaw))
        fail_arm(cell->stock->arm, flaw);
    return TRUE;
}
