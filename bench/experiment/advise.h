/* Tries changes on private copies of a program's files, and keeps those that pay. */
#pragma once

#include "bench.h"

enum {
    MOST_ADVISED_COMMANDS = 20
};

typedef struct {
    const char *const *texts;  /* the commands, as typed */
    const char *const *verify; /* or nullptr */
} Advising;

typedef struct {
    char *diff; /* nullptr if nothing pays */
    char *root; /* the folder to apply it in */
    gboolean is_for_git;
} Patch;

void patch_clear(Patch *patch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Patch, patch_clear)

/* The result gets the advice, and an arm for each command, followed by one for it with the patch if
 * there is one. */
gboolean advise_run(Bench *bench, const Advising *advising, Result *result, Patch *patch,
                    GError **error);
