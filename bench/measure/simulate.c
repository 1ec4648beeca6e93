#include "simulate.h"

#include "launcher.h"

#include <unistd.h>

/* About how much slower a program runs in the simulator. */
static const double SLOWDOWN = 50;

gboolean simulate_is_possible(GError **error)
{
    g_autofree char *path = g_find_program_in_path("valgrind");
    return path || FAIL(error, METRIC_SIMULATED " needs valgrind: install it");
}

/* Each process writes one file, which ends in its total. */
static gint64 take_total(const char *scratch)
{
    gint64 total = 0;
    g_autoptr(GDir) listing = g_dir_open(scratch, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(scratch, name, NULL), *text = NULL;
        const char *line =
            g_file_get_contents(path, &text, NULL, NULL) ? g_strrstr(text, "\nsummary: ") : NULL;
        gint64 count = line ? g_ascii_strtoll(line + strlen("\nsummary: "), NULL, 10) : 0;
        total = total < 0 || count <= 0 ? -1 : total + count;
        unlink(path);
    }
    return total;
}

gboolean simulate_once(Arm *arm, const char *scratch, double timeout_s, GError **error)
{
    g_autofree char *output = g_strdup_printf("--cachegrind-out-file=%s/%%p", scratch);
    g_autoptr(Launch) launch = launch_of_arm_under(
        (const char *[]){"valgrind", "--quiet", "--tool=cachegrind", "--cache-sim=no",
                         "--trace-children=yes", output, NULL},
        arm, error);
    g_autoptr(Launcher) launcher = launch ? launcher_new(STREAMS_QUIET, error) : NULL;
    if (!launcher)
        return FALSE;
    /* With random hashes the count varies, and a verdict takes a dozen runs in place of two. */
    launch->environment = g_environ_setenv(launch->environment, "PYTHONHASHSEED", "0", FALSE);
    LaunchReply reply;
    gboolean ran = launcher_run(launcher, launch, timeout_s * SLOWDOWN, &reply, error);
    gint64 total = take_total(scratch);
    if (!ran || (total <= 0 && !FAIL(error, "left no instruction count"))) {
        g_prefix_error(error, "under valgrind, the program ");
        return FALSE;
    }
    arm_add_value(arm, METRIC_SIMULATED, total);
    return TRUE;
}
