/* Whether the causes that the probe found exceed a gate's limit by themselves. Their rounds did not
 * share a CPU, so they can vouch for a change that shared rounds may have shown too large. */
#pragma once

#include "../result/result.h"
#include "../stats/interval.h"

/* The net growth in everything but garbage collection, as a ratio of the whole start. Its count is
 * 0 where the arms have no profiles, or the start is so short that the probe would distort it. */
Estimate growth_of_causes(const Result *result);

/* A stopping rule, for a result with a gate on wall time: the first cause is known, and that growth
 * either exceeds the limit or is not going to. */
gboolean growth_is_settled(const Result *result, const char *scenario);
