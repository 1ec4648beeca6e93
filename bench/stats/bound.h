/* One-sided bounds of a median, by betting on the sign of each value (Waudby-Smith and Ramdas,
 * 2024). Like interval.h's they hold however often they are looked at, but they stake more on a
 * clear answer, and so give one in half the rounds. docs/method.md gives the reasons. */
#pragma once

#include "interval.h"

typedef enum {
    BET_BOLDLY, /* soonest where nearly every round wins */
    BET_WARILY, /* soonest where about four in five do */
} Betting;

/* The k-th largest of `count` values bounds the median from above, and the k-th smallest from
 * below, each with an error rate of `alpha`. 0 is no bound. */
gsize bound_rank(Betting betting, gsize count, double alpha);
/* The same from the exact sign test, for a count that did not depend on the values. */
gsize sign_test_rank(gsize count, double alpha);
/* The least count that has a bound, betting boldly. */
gsize bound_least_count(double alpha);

/* The chance of each wrong verdict of a gate. */
typedef struct {
    double pass, regression;
    Betting betting_on_pass;
} ErrorRates;

/* The median of arm[i] / base[i], with the bounds that decide a gate. After a pass the lower one
 * decides nothing, and is as strict as the upper. */
Estimate estimate_gated_ratio(const gint64 *base, const gint64 *arm, gsize count, ErrorRates rates,
                              double limit);
