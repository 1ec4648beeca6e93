#include "trend.h"

Regression trend_regression(const Standing *previous, const Standing *current)
{
    if (current->verdict == VERDICT_REGRESSION)
        return REGRESSION_GATE;
    gboolean comparable =
        previous && current->reference && g_strcmp0(previous->reference, current->reference) == 0;
    gboolean stepped = comparable && current->ratio.low > previous->ratio.high &&
                       current->ratio.value > previous->ratio.value * (1 + PRECISION);
    return stepped ? REGRESSION_STEP : REGRESSION_NONE;
}
