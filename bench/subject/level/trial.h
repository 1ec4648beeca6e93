/* Watched runs of a program that lacks some of its files. It may take that for its first start, and
 * reset what else it keeps, so it is stopped before it can harm anything of the user's. */
#pragma once

#include "../subject.h"

typedef struct {
    const Footprint *usual; /* of the program with all of its files */
    GHashTable *hidden;     /* files that it is not to see where they are; or nullptr */
    gboolean is_offline;    /* it may connect only to what it usually does */
    GString *forbidden;     /* receives the path at which it was stopped */
} Trial;

/* A copy of the launch, with its own copies of the files that each start rewrites. Free it. */
Launch *trial_launch(const Trial *trial, const Launch *usual, GError **error);
/* `launch` must be from trial_launch or trial_without. */
Observation *trial_run(Trial *trial, const Launch *launch, GError **error);
/* Whether the path is a hidden file, or something new beside one, such as its lock or its draft. */
gboolean trial_hides_beside(const Trial *trial, const char *path);

/* Sets `launch` to the subject's own with mirrors that lack those paths (mirror.h), if it works so.
 * Where it is stopped at a write, it is tried again with a copy of that file. `seen`, unless it is
 * nullptr, then receives the run that worked. */
gboolean trial_without(const Subject *subject, const GPtrArray *paths, gboolean is_offline,
                       Launch **launch, Observation **seen, GError **error);
