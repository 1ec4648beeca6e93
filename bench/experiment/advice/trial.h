/* The experiments behind advice. A flaw is why a change must be dropped; an error ends them all. */
#pragma once

#include "adviser.h"

/* One way to run a command. */
typedef struct {
    const Launch *launch;
    const NamedList *overlay; /* or nullptr, if neither side has one */
} Variant;

/* Sets `flaw` if the variant ends otherwise than the command, or prints something else. */
gboolean trial_behaviour(Given *given, Variant variant, GError **flaw, GError **error);
/* The same for every command. */
gboolean trial_behaviour_of_all(const Adviser *adviser, const NamedList *overlay, GError **flaw,
                                GError **error);

/* Gives the advice the samples of both, and drops it unless `after` pays. */
gboolean trial_measure(const Adviser *adviser, const Given *given, Variant before, Variant after,
                       Advice *advice, GError **error);
/* For what is not part of the patch: the behaviour of `after`, and then the same. */
gboolean trial_by_itself(const Adviser *adviser, Given *given, Variant before, Variant after,
                         Advice *advice, GError **error);

/* Adds arms to the result: the command, and unless `patch` is empty the command with it. */
gboolean trial_confirm(const Adviser *adviser, const Given *given, const NamedList *patch,
                       double budget_s, GError **error);
