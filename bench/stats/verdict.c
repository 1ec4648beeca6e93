#include "verdict.h"

/* A mean that changed by more than both of these withholds a verdict that contradicts it. One
 * stalled sample is never enough, since it makes a change of one standard error. */
constexpr double GROSS_CHANGE = 0.05;
constexpr double GROSS_STANDARD_ERRORS = 1.2;
/* Lets a count that is exactly at its limit in every round pass. */
constexpr double ROUNDING = 1e-12;

const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {"inconclusive", "same", "slower",
                                        "faster",       "pass", "regression"};
    return names[verdict];
}

Verdict verdict_of_change(Estimate ratio)
{
    if (ratio.low >= 1 - PRECISION && ratio.high <= 1 + PRECISION)
        return VERDICT_SAME;
    if (ratio.low > 1)
        return VERDICT_SLOWER;
    return ratio.high < 1 ? VERDICT_FASTER : VERDICT_INCONCLUSIVE;
}

Verdict verdict_of_gate(Estimate ratio, double limit)
{
    if (ratio.high <= limit)
        return VERDICT_PASS;
    return ratio.low > limit ? VERDICT_REGRESSION : VERDICT_INCONCLUSIVE;
}

Verdict verdict_of_change_with_mean(Verdict by_median, MeanRatio mean)
{
    if (mean.ratio.low > 1 + PRECISION)
        return VERDICT_SLOWER;
    if (mean.ratio.high < 1 - PRECISION)
        return VERDICT_FASTER;
    double change = mean.ratio.value - 1;
    double gross = MAX(GROSS_CHANGE, GROSS_STANDARD_ERRORS * mean.standard_error);
    if (change > gross && by_median != VERDICT_SLOWER)
        return VERDICT_INCONCLUSIVE;
    if (change < -gross && by_median != VERDICT_FASTER)
        return VERDICT_INCONCLUSIVE;
    return by_median;
}

gboolean mean_allows_pass(MeanRatio mean, double limit)
{
    return mean.ratio.value + mean.standard_error <= limit + ROUNDING;
}

Verdict verdict_of_gate_with_mean(Verdict by_median, MeanRatio mean, double limit)
{
    if (mean.ratio.low > limit)
        return VERDICT_REGRESSION;
    if (by_median == VERDICT_PASS && !mean_allows_pass(mean, limit))
        return VERDICT_INCONCLUSIVE;
    return by_median;
}

gboolean change_is_precise(Estimate ratio)
{
    return ratio.high - ratio.low <= 2 * PRECISION * ratio.value;
}
