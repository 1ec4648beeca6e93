#include "trend.h"

Regression trend_regression(const Standing *previous, const Standing *current)
{
    if (current->verdict == VERDICT_REGRESSION)
        return REGRESSION_GATE;
    gboolean comparable =
        previous && current->reference && g_strcmp0(previous->reference, current->reference) == 0;
    return comparable && current->ratio.low > previous->ratio.high ? REGRESSION_STEP
                                                                   : REGRESSION_NONE;
}
