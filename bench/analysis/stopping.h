/* When sampling has said enough. Each is the `is_settled` of a stopping rule, for the arms of one
 * scenario, or with nullptr for commands. */
#pragma once

#include "check.h"

enum {
    /* The ordinary rounds that a comparison takes for its times, where shared ones give its ratio.
     */
    ROUNDS_FOR_COMPARED_TIMES = 5,
    /* Below this, ordinary rounds are cheap. */
    SHORT_START_NS = 25000000,
};

gboolean comparisons_are_settled(const Result *result, const char *scenario);
gboolean gates_are_settled(const Result *result, const char *scenario);

/* For a result of two stand-ins whose wall times are those of shared rounds, with the gates of the
 * real one: whether more such rounds would be of no use. */
gboolean sharing_is_settled(const Result *result, const char *scenario);
/* For the same: whether the change is so large that those rounds are of no use at all. */
gboolean sharing_is_needless(const Result *result);
/* And whether profiles could make a regression of them. */
gboolean sharing_needs_causes(const Result *result);
