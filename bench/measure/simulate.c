#include "simulate.h"

#include "callgrind.h"
#include "launcher.h"

#include <unistd.h>

/* About how much slower a program runs in the simulator. */
static const double SLOWDOWN = 200;

gboolean simulate_is_possible(GError **error)
{
    g_autofree char *path = g_find_program_in_path("valgrind");
    return path || FAIL(error, METRIC_SIMULATED " needs valgrind: install it");
}

static void empty_out(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        unlink(path);
    }
}

static gboolean count_once(Arm *arm, const char *scratch, double timeout_s, GError **error)
{
    g_autofree char *starter = callgrind_write_starter(scratch, error);
    if (!starter)
        return FALSE;
    g_autoptr(Launch) launch = launch_of_arm_under((const char *[]){starter, NULL}, arm, error);
    g_autoptr(Launcher) launcher = launch ? launcher_new(STREAMS_QUIET, error) : NULL;
    if (!launcher)
        return FALSE;
    /* With random hashes the count varies, and a verdict takes a dozen runs in place of two. */
    launch->environment = g_environ_setenv(launch->environment, "PYTHONHASHSEED", "0", FALSE);
    LaunchReply reply;
    gint64 total;
    if (!launcher_run(launcher, launch, timeout_s * SLOWDOWN, &reply, error) ||
        !callgrind_total(scratch, &total, error)) {
        g_prefix_error(error, "under valgrind, the program ");
        return FALSE;
    }
    arm_add_value(arm, METRIC_SIMULATED, total);
    return TRUE;
}

gboolean simulate_once(Arm *arm, const char *scratch, double timeout_s, GError **error)
{
    gboolean counted = count_once(arm, scratch, timeout_s, error);
    empty_out(scratch);
    return counted;
}
