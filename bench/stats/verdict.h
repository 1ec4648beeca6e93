/* What an interval of a ratio says, and whether it says enough to stop sampling. */
#pragma once

#include "interval.h"

/* Sampling aims for this half-width, and a change within it counts as none. */
#define PRECISION 0.01

typedef enum {
    VERDICT_INCONCLUSIVE,
    VERDICT_SAME,
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_PASS,
    VERDICT_REGRESSION,
} Verdict;

const char *verdict_name(Verdict verdict);
Verdict verdict_of_change(Estimate ratio);
/* `limit` is a ratio, such as 1.02. */
Verdict verdict_of_gate(Estimate ratio, double limit);
/* Whether the change has a verdict, and is known to within PRECISION. */
gboolean change_is_settled(Estimate ratio);
