#include "cell.h"

#include "../level/level.h"
#include "../pitfalls.h"
#include "output.h"

#define SEED_VARIABLE "PYTHONHASHSEED"

Cell *cell_new(const Interpreter *python, const Launch *launch, Arm *arm)
{
    Cell *cell = g_new(Cell, 1);
    *cell = (Cell){
        .python = python,
        .subjects = subjects_new(),
        .outputs = g_ptr_array_new_with_free_func((GDestroyNotify)output_free),
    };
    if (!arm) {
        arm = cell->unlisted_arm = arm_new(python->name);
        arm->python = g_strdup(python->name);
    }
    cell->stock = subjects_add(cell->subjects, arm, launch_copy(launch));
    return cell;
}

void cell_free(Cell *cell)
{
    g_ptr_array_unref(cell->subjects);
    g_clear_pointer(&cell->unlisted_arm, arm_free);
    g_free(cell->prefix);
    g_free(cell->overlay);
    g_ptr_array_unref(cell->outputs);
    g_free(cell);
}

/* Output may depend on the order of a set. FALSE if the user has chosen a seed. */
static gboolean fix_hash_seed(Launch *launch)
{
    if (launch_get(launch, SEED_VARIABLE))
        return FALSE;
    launch_set_unrecorded(launch, SEED_VARIABLE, "0");
    return TRUE;
}

gboolean cells_watch(const GPtrArray *cells, Result *result, GError **error)
{
    g_autoptr(GPtrArray) stocks = g_ptr_array_new(), seeded = g_ptr_array_new();
    FOR_EACH (const Cell, cell, cells) {
        g_ptr_array_add(stocks, cell->stock);
        if (fix_hash_seed(cell->stock->launch))
            g_ptr_array_add(seeded, cell->stock->launch);
    }
    if (!level_subjects(stocks, LEVEL_MATRIX, result, error))
        return FALSE;
    FOR_EACH (Launch, launch, seeded)
        launch_set_unrecorded(launch, SEED_VARIABLE, nullptr);
    pitfalls_of_pth_files(stocks, result);
    return TRUE;
}

Observation *cell_observe(const Launch *launch, GError **error)
{
    g_autoptr(Launch) seeded = launch_copy(launch);
    fix_hash_seed(seeded);
    return observe(seeded, BYTECODE_NEVER, error);
}
