#include "mean.h"

#include <math.h>

/* The search for a bound starts at this share of the ratio, and goes out by GROWTH at a time. */
constexpr double FIRST_DISTANCE = 1e-4;
constexpr double GROWTH = 1.25;
enum {
    MOST_STEPS = 80,
    BISECTIONS = 30,
};

/* Sums over the rounds, in units of the first round's base value. A residual is
 * arm - ratio * base at the estimated ratio, so the residuals add up to 0. */
typedef struct {
    double base;
    double base_squares;
    double residual_squares;
    double products; /* of residual and base */
} Sums;

static double sum_of(const gint64 *values, gsize count)
{
    double sum = 0;
    for (gsize i = 0; i < count; i++)
        sum += (double)values[i];
    return sum;
}

/* The unit is the mixture's scale. Were it fitted to later rounds, the error rate would not hold.
 */
static Sums sums_of(const gint64 *base, const gint64 *arm, gsize count, double ratio)
{
    double unit = MAX((double)base[0], 1);
    Sums sums = {};
    for (gsize i = 0; i < count; i++) {
        double under = (double)base[i] / unit;
        double residual = (double)arm[i] / unit - ratio * under;
        sums.base += under;
        sums.base_squares += under * under;
        sums.residual_squares += residual * residual;
        sums.products += residual * under;
    }
    return sums;
}

/* Whether the rounds rule out a true ratio that is `offset` from the estimate. */
static gboolean is_ruled_out(const Sums *sums, double offset, double alpha)
{
    double sum = offset * sums->base;
    double squares =
        sums->residual_squares - 2 * offset * sums->products + offset * offset * sums->base_squares;
    double variance = 1 + MAX(squares, 0);
    return sum * sum >= variance * log(variance / (alpha * alpha));
}

/* How far from the estimate the bound lies, on the side whose sign `first_offset` has. */
static double offset_of_bound(const Sums *sums, double first_offset, double alpha)
{
    double inside = 0, outside = first_offset;
    for (int step = 0; !is_ruled_out(sums, outside, alpha); step++) {
        if (step == MOST_STEPS)
            return copysign(INFINITY, first_offset);
        inside = outside;
        outside *= GROWTH;
    }
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (inside + outside) / 2;
        if (is_ruled_out(sums, middle, alpha))
            outside = middle;
        else
            inside = middle;
    }
    return outside;
}

MeanRatio estimate_mean_ratio(const gint64 *base, const gint64 *arm, gsize count, double alpha)
{
    MeanRatio mean = {.ratio = {.low = -INFINITY, .high = INFINITY, .count = count}};
    double base_sum = sum_of(base, count), arm_sum = sum_of(arm, count);
    if (base_sum == 0) {
        /* A counter that is zero on both sides has not changed. */
        mean.ratio.value = arm_sum == 0 ? 1 : INFINITY;
        return mean;
    }
    double ratio = arm_sum / base_sum;
    Sums sums = sums_of(base, arm, count, ratio);
    double first_offset = FIRST_DISTANCE * MAX(ratio, 1);
    mean.ratio.value = ratio;
    mean.ratio.low = ratio + offset_of_bound(&sums, -first_offset, alpha);
    mean.ratio.high = ratio + offset_of_bound(&sums, first_offset, alpha);
    if (isfinite(mean.ratio.low))
        mean.ratio.low = MAX(mean.ratio.low, 0);
    mean.standard_error = sqrt(sums.residual_squares) / sums.base;
    return mean;
}
