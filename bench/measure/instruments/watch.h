/* Watches all that a launcher starts, in any language and to any depth, with ptrace and seccomp.
 * A watched run is far slower than others, and is never timed. */
#pragma once

#include "../../launcher/launcher.h"
#include "syscalls.h"

typedef struct Watch Watch;

typedef struct {
    Streams streams;
    Syscalls syscalls;
    /* Optional, and called from another thread. Where it says no, the program is killed before it
     * writes. `so_far` is the footprint of the run under way. */
    gboolean (*may_write)(const char *path, const Footprint *so_far, const void *data);
    const void *data;
} WatchSettings;

Watch *watch_new(const WatchSettings *settings, GError **error);
void watch_free(Watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watch, watch_free)

/* The launcher to run programs through. It belongs to the watch. */
Launcher *watch_launcher(const Watch *watch);
/* What the last run did. Free it. */
Footprint *watch_take(Watch *watch);
/* The path that a program was kept from writing, or NULL. */
const char *watch_forbidden(const Watch *watch);
