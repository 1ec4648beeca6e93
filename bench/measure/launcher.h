/* Runs programs, one at a time, through bench/launcher. Their stdin is /dev/null. When a run
 * returns, for whatever reason, none of its processes is left. */
#pragma once

#include "../launcher/protocol.h"
#include "../result/result.h"

#include <sys/stat.h>

typedef enum {
    STREAMS_QUIET,   /* stdout is /dev/null; the end of stderr is kept */
    STREAMS_CAPTURE, /* stdout is kept too */
    STREAMS_HELPER,  /* stdout is kept; stderr is startbench's */
} Streams;

typedef struct Launcher Launcher;

Launcher *launcher_new(Streams streams, GError **error);
void launcher_free(Launcher *launcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launcher, launcher_free)
GPid launcher_pid(const Launcher *launcher);

/* A command that is ready to start. It owns its strings. */
typedef struct {
    char *file;
    GStrv arguments;
    GStrv environment; /* all of it */
    char *directory;
    struct stat found; /* `file`, when the launch was made */
} Launch;

/* `variables` (KEY=VALUE, or NULL) are set on top of startbench's own environment if `inherit`,
 * and of an empty one if not. LD_PRELOAD and PYTHONPATH go in front of an inherited value. */
Launch *launch_new(const char *const *arguments, const char *const *variables, gboolean inherit,
                   const char *directory, GError **error);
Launch *launch_of_arm(const Arm *arm, GError **error);
/* The arm's command as the last arguments of `tool`. */
Launch *launch_of_arm_under(const char *const *tool, const Arm *arm, GError **error);
void launch_set(Launch *launch, const char *key, const char *value);
/* Fails if the program's file has been replaced or written to since the launch was made. */
gboolean launch_is_current(const Launch *launch, GError **error);
void launch_free(Launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_free)

/* TRUE if the program exited with status 0 and its file is unchanged. Otherwise the error says how
 * it ended and quotes the end of its stderr. A timeout of 0 is none. */
gboolean launcher_run(Launcher *launcher, const Launch *launch, double timeout_s,
                      LaunchReply *reply, GError **error);

/* What the last run wrote to stdout, and to the descriptor for a driver's report. Free them. */
GString *launcher_output(const Launcher *launcher);
GString *launcher_report(const Launcher *launcher);

/* Runs an untimed command in `directory` (or NULL), and returns its stdout. Free it. */
GString *run_for_output(const char *const *arguments, const char *const *variables,
                        const char *directory, Streams streams, GError **error);
