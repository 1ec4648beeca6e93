#include "trials.h"

#include "../../measure/page_cache.h"
#include "../../paths.h"
#include "../prepare.h"
#include "archive.h"
#include "proof.h"

enum {
    MOST_TRIALS = 5
};

/* If `again` is not nullptr, a driver that should be built anew is added to it instead of judged.
 */
/* A file is mapped at another cost after it was written than after it was read. The interpreters'
 * were evicted too, and the warm-up brings each back in the same way. */
static void evict_own_files(const Driver *driver, const Footprint *footprint)
{
    g_autoptr(GPtrArray) read = footprint_paths(footprint, USE_READ);
    FOR_EACH (const char, path, read)
        for (char **entry = driver->built.entries; *entry; entry++)
            if (path_under(path, *entry) && !path_is_bytecode(path))
                page_cache_evict(path);
}

static gboolean try_driver(Driver *driver, GPtrArray *again, Result *result, GError **error)
{
    g_autoptr(Launch) launch = driver_launch(driver);
    g_autoptr(Observation) seen = cell_observe(launch, error);
    if (!seen)
        return FALSE;
    if (again && driver->strategy->modules == PLACE_ZIP && archive_adapt(driver, seen)) {
        g_ptr_array_add(again, driver);
        return TRUE;
    }
    archive_report(driver, result);
    if (!proof_judge_driver(driver, seen, error))
        return FALSE;
    Arm *arm = driver->arm;
    if (arm->status != ARM_OK)
        return TRUE;
    evict_own_files(driver, seen->footprint);
    arm->linkage = driver->linkage;
    arm->emulation = driver->strategy->modules == PLACE_STATIC;
    driver->subject = subjects_add(driver->cell->subjects, arm, g_steal_pointer(&launch));
    subject_set_seen(driver->subject, g_steal_pointer(&seen));
    return TRUE;
}

gboolean trials_run(const GPtrArray *drivers, Result *result, GError **error)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_extend(pending, (GPtrArray *)drivers, nullptr, nullptr);
    for (int trial = 1; pending->len; trial++) {
        g_autoptr(GPtrArray) batch = pending;
        pending = g_ptr_array_new();
        if (!prepare_build(batch, error))
            return FALSE;
        GPtrArray *again = trial < MOST_TRIALS ? pending : nullptr;
        FOR_EACH (Driver, driver, batch)
            if (driver->arm->status == ARM_OK && !try_driver(driver, again, result, error))
                return FALSE;
    }
    return TRUE;
}

gboolean trials_repeat(const Cell *cell, const GPtrArray *drivers, GError **error)
{
    if (arm_rounds(cell->stock->arm) && !proof_repeat_stock(cell, error))
        return FALSE;
    FOR_EACH (const Driver, driver, drivers) {
        if (driver->cell != cell || !arm_rounds(driver->arm))
            continue;
        g_autoptr(Observation) seen = cell_observe(driver->subject->launch, error);
        if (!seen || !proof_judge_driver(driver, seen, error))
            return FALSE;
    }
    return TRUE;
}
