#include "trend.h"

#include "across.h"

/* A ratio depends on the processor too, if far less than a time does. */
static gboolean are_comparable(const Standing *previous, const Standing *current)
{
    if (!previous || !current->reference)
        return FALSE;
    if (hosts_differ(previous->host, current->host))
        return FALSE;
    return g_strcmp0(previous->reference, current->reference) == 0;
}

Regression trend_regression(const Standing *previous, const Standing *current)
{
    if (current->verdict == VERDICT_REGRESSION)
        return current->by_mean ? REGRESSION_MEAN : REGRESSION_GATE;
    if (!are_comparable(previous, current))
        return REGRESSION_NONE;
    gboolean is_apart = current->ratio.low > previous->ratio.high;
    gboolean is_large = current->ratio.value > previous->ratio.value * (1 + PRECISION);
    return is_apart && is_large ? REGRESSION_STEP : REGRESSION_NONE;
}
