/* Makes subjects that will share rounds alike and apart, from what watched runs of them did. */
#pragma once

#include "../subject.h"

typedef enum {
    LEVEL_COMMANDS,  /* the user's own installations */
    LEVEL_REVISIONS, /* fresh copies, so that any difference in bytecode is the change's own */
    LEVEL_MATRIX,    /* each strategy decides on bytecode, and none may be written */
    LEVEL_VARIANTS,  /* one command with different changes, which may be to its bytecode */
} Levelling;

/* Runs each subject until it does what it will do in every sample, and leaves that run in `seen`.
 * A subject's launch may get variables that give it bytecode or a home folder of its own. One that
 * fails, or that cannot be measured, is set aside. It is an error if they cannot be kept apart. */
gboolean level_subjects(GPtrArray *subjects, Levelling levelling, Result *result, GError **error);

/* Whether a watched run of one of them wrote anything but bytecode. */
gboolean subjects_have_written(const GPtrArray *subjects);
/* Whether one of them reads a file that it wrote under the watch, or has been given its own of.
 * Such a cache may hold only for the environment that it was made in. */
gboolean subjects_keep_caches(const GPtrArray *subjects);
/* Whether one of them starts a thread or a process, and so must keep all of its cores. */
gboolean subjects_use_cores(const GPtrArray *subjects);
