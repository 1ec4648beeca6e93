/* Watches all that a launcher starts, in any language and to any depth, with ptrace and seccomp.
 * A watched run is far slower than others, and is never timed. */
#pragma once

#include "../../launcher/launcher.h"
#include "syscalls.h"

typedef struct Watch Watch;

/* Where one of these says no, the program is killed before the call. Each is optional, and is
 * called from another thread with the footprint of the run under way. */
typedef struct {
    gboolean (*may_write)(Access access, const Footprint *so_far, const void *data);
    /* For connections and claims. */
    gboolean (*may_reach)(Access access, const Footprint *so_far, const void *data);
    const void *data;
    GHashTable *hidden; /* real paths that the program is told do not exist; or nullptr */
} Guard;

typedef struct {
    Streams streams;
    Guard guard; /* optional */
    /* For a build: where it runs. It then notes readings, updates and steps. */
    const char *build_folder;
} WatchSettings;

Watch *watch_new(const WatchSettings *settings, GError **error);
void watch_free(Watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watch, watch_free)

/* The launcher to run programs through. It belongs to the watch. */
Launcher *watch_launcher(const Watch *watch);
/* Whether anything that was started is still running, as it can be once strays are spared. */
gboolean watch_is_busy(Watch *watch);
/* What the last run did. Free it. */
Footprint *watch_take(Watch *watch);
/* Adds the BuildSteps of a build that has ended. */
void watch_add_steps(Watch *watch, GPtrArray *steps);
/* The path or address that a program was kept from, or nullptr. */
const char *watch_forbidden(const Watch *watch);
