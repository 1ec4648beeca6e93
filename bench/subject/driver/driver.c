#include "driver.h"

#include "../../launcher/files.h"
#include "../../paths.h"
#include "../cache.h"

void built_clear(Built *built)
{
    g_free(built->binary);
    g_free(built->bytecode_folder);
    g_strfreev(built->entries);
    named_list_free(built->aliases);
}

static gboolean check_program(const Cell *cell, GError **error)
{
    const Trace *trace = cell->stock->seen->trace;
    if (!trace || !trace->arrivals->len)
        return FAIL(error, "%s does not export Python's C API", cell->python->executable);
    FOR_EACH (const Arrival, arrival, trace->arrivals)
        if (arrival->from_archive && !arrival->in_child)
            return FAIL(error,
                        "%s comes from the archive %s, which no strategy can change: unpack it, "
                        "and measure that",
                        arrival->name, arrival->file);
    return TRUE;
}

Driver *driver_new(Cell *cell, const Strategy *strategy, Linkage linkage, Arm *arm)
{
    g_autoptr(GError) obstacle = nullptr;
    if (!strategy_check(strategy, cell->python, &obstacle)) {
        arm_set_aside(arm, ARM_SKIPPED, obstacle->message);
        return nullptr;
    }
    const Arm *stock = cell->stock->arm;
    if (stock->status != ARM_OK) {
        arm_set_aside(arm, stock->status, stock->reason);
        arm->output = g_strdup(stock->output);
        return nullptr;
    }
    if (!check_program(cell, &obstacle)) {
        arm_set_aside(arm, ARM_SKIPPED, obstacle->message);
        return nullptr;
    }
    Driver *driver = g_new(Driver, 1);
    *driver = (Driver){
        .cell = cell,
        .strategy = strategy,
        .linkage = linkage,
        .arm = arm,
        .modules = placement_new(strategy, cell->stock->seen->trace),
        .left_on_disk = string_set_new(),
    };
    return driver;
}

void driver_give_up(const Driver *driver, const char *reason)
{
    const Interpreter *python = driver->cell->python;
    if (!python->is_prerelease) {
        arm_set_aside(driver->arm, ARM_FAILED, reason);
        return;
    }
    g_autofree char *text = g_strdup_printf(
        "%s lies between two releases, and this driver does not fit it: %s", python->label, reason);
    arm_set_aside(driver->arm, ARM_SKIPPED, text);
}

void driver_free(Driver *driver)
{
    g_ptr_array_unref(driver->modules);
    g_hash_table_unref(driver->left_on_disk);
    built_clear(&driver->built);
    g_free(driver);
}

/* One alias serves all drivers, since each alias holds a descriptor. Free it. */
static char *path_for_loader(const char *binary)
{
    static char *alias;
    const char *cache = cache_acquire(nullptr);
    if (!alias)
        alias = loader_path(cache);
    return g_build_filename(alias, path_under(binary, cache), nullptr);
}

Launch *driver_launch(const Driver *driver)
{
    Launch *launch = launch_copy(driver->cell->stock->launch);
    if (driver->linkage == LINKAGE_SHARED) {
        launch_splice(launch, 0, 1, (const char *[]){driver->built.binary, nullptr});
    } else {
        g_autofree char *library = path_for_loader(driver->built.binary);
        launch_prepend(launch, "LD_PRELOAD", library);
    }
    return launch;
}
