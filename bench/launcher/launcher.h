/* Runs programs, one at a time, through the static program in main.c. Nothing else starts a user's
 * program. When a run returns, for whatever reason, none of its processes is left. */
#pragma once

#include "launch.h"
#include "protocol.h"

typedef enum {
    STREAMS_QUIET,   /* stdout is /dev/null; the end of stderr is kept */
    STREAMS_OBSERVE, /* the last megabytes of both are kept */
    STREAMS_CAPTURE, /* all of stdout is kept, and the end of stderr */
    STREAMS_HELPER,  /* all of stdout is kept; stderr is startbench's */
} Streams;

typedef struct Launcher Launcher;

Launcher *launcher_new(Streams streams, GError **error);
void launcher_free(Launcher *launcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launcher, launcher_free)
GPid launcher_pid(const Launcher *launcher);

/* Every later program starts under this seccomp filter. Takes a reference. */
void launcher_set_filter(Launcher *launcher, GBytes *filter);
/* For the next program to take, if it is a driver (drivers/phases.h); and takes back what it left.
 */
void launcher_lend_counters(Launcher *launcher, const int *fds, guint count);
void launcher_end_loan(Launcher *launcher);
/* What the next program leaves running is spared until the one after it ends. */
void launcher_spare_strays_once(Launcher *launcher);
/* From now on, when a program has ended, the launcher keeps its CPU busy until launcher_rest. Peak
 * memory is then no longer true. */
void launcher_stand_in(Launcher *launcher);
void launcher_rest(Launcher *launcher);

/* TRUE if the program exited with the expected status. Otherwise the error's first line says how it
 * ended, as in "exited with status 1", and any further lines quote its stderr. Those are the
 * program's own text, and for the terminal alone. The code is LAUNCH_TIMED_OUT after a timeout. */
gboolean launcher_run(Launcher *launcher, Launch *launch, LaunchReply *reply, GError **error);

enum {
    LAUNCH_TIMED_OUT = 1
};

/* What the last run wrote to stdout, to stderr or the terminal, and to the descriptor for a
 * driver's report. Free them. */
GString *launcher_output(const Launcher *launcher);
GString *launcher_errors(const Launcher *launcher);
GString *launcher_report(const Launcher *launcher);

/* Runs an untimed tool, and returns its stdout. Free it. */
GString *launch_for_output(Launch *launch, Streams streams, GError **error);

gint64 reply_wall_ns(const LaunchReply *reply);
gint64 reply_user_ns(const LaunchReply *reply);
gint64 reply_system_ns(const LaunchReply *reply);
