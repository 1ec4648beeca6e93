/* Subjects that are the user's own commands, for compare, check and why. */
#pragma once

#include "bench.h"

typedef struct {
    const char *const *texts; /* as typed; with `base`, only one */
    const char *const *names; /* for the first arms, in order; or nullptr */
    const char *base;         /* a git revision, or nullptr */
    const char *head;         /* with `base`: a revision in place of the working tree; or nullptr */
    const char *build;        /* with `base`; or nullptr */
    const char *const *shared; /* with `base`; or nullptr */
    /* With `base`: texts that the change has brought, and that may fail there; or nullptr. */
    const char *const *added;
    const char *const *forbidden; /* for a gate: modules that the last must not load; or nullptr */
    /* With `base`: startbench's own command line without --build and the command, for a refusal to
     * build its advice on. */
    const char *const *invocation;
} Commands;

/* Adds an arm for each, and returns their Subjects, watched and levelled. Unref it. */
GPtrArray *commands_prepare(const Commands *commands, const Settings *settings, Result *result,
                            GError **error);
