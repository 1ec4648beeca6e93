#include "simulate.h"

#include "callgrind.h"

#include <unistd.h>

/* About how much slower a program runs in the simulator. */
constexpr double SLOWDOWN = 200;

gboolean simulate_is_possible(GError **error)
{
    g_autofree char *path = g_find_program_in_path("valgrind");
    if (!path)
        return FAIL(error, METRIC_SIMULATED " needs valgrind: install it");
    return TRUE;
}

static void empty_out(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, nullptr);
        unlink(path);
    }
}

static gboolean record(void *scratch, const Sample *sample, GError **error)
{
    gint64 total;
    if (!callgrind_total(scratch, &total, error))
        return FALSE;
    arm_add_value(sample->arm, METRIC_SIMULATED, total);
    empty_out(scratch);
    g_autofree char *starter = callgrind_write_starter(scratch, error);
    return starter != nullptr;
}

gboolean simulate_attach(Entry *entry, const char *scratch, GError **error)
{
    g_autofree char *starter = callgrind_write_starter(scratch, error);
    if (!starter)
        return FALSE;
    Launch *launch = entry->launch;
    launch_splice(launch, 0, 0, (const char *[]){starter, nullptr});
    launch->conditions.timeout_s *= SLOWDOWN;
    /* Where the count varies, a verdict takes a dozen runs in place of two. */
    entry->is_unpadded = TRUE;
    if (!launch_get(launch, "PYTHONHASHSEED"))
        launch_set_unrecorded(launch, "PYTHONHASHSEED", "0");
    entry_add_instrument(
        entry, (Instrument){.state = g_strdup(scratch), .record = record, .free = g_free});
    return TRUE;
}
