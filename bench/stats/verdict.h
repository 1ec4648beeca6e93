/* What an interval of a ratio says, and whether it says enough to stop sampling. */
#pragma once

#include "mean.h"

/* Sampling aims for this half-width, and a change within it counts as none. */
constexpr double PRECISION = 0.01;
/* The error rate of a verdict by the mean, as a share of that of the median. */
constexpr double MEAN_ALPHA_SHARE = 0.02;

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

/* These take the median's verdict, and return it unless the mean withholds or overrules it. */
Verdict verdict_of_change_with_mean(Verdict by_median, MeanRatio mean);
Verdict verdict_of_gate_with_mean(Verdict by_median, MeanRatio mean, double limit);
gboolean mean_allows_pass(MeanRatio mean, double limit);

/* Whether the ratio is known to within PRECISION. */
gboolean change_is_precise(Estimate ratio);
