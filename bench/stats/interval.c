#include "interval.h"

#include <math.h>

/* Of the beta prior that is mixed over. */
constexpr double PRIOR = 5;

gboolean estimate_is_bounded(Estimate estimate)
{
    return isfinite(estimate.low) && isfinite(estimate.high);
}

static double log_beta(double a, double b)
{
    return lgamma(a) + lgamma(b) - lgamma(a + b);
}

/* The evidence against a median that has only `below` of `count` values under it. */
static double log_evidence(double below, double count)
{
    return count * G_LN2 + log_beta(PRIOR + below, PRIOR + count - below) - log_beta(PRIOR, PRIOR);
}

gsize interval_rank(gsize count, double alpha)
{
    /* The evidence falls as `below` nears half, so bisect for the first that is too weak. */
    gsize low = 0, high = (count + 1) / 2;
    while (low < high) {
        gsize below = (low + high) / 2;
        if (log_evidence((double)below, (double)count) >= -log(alpha))
            low = below + 1;
        else
            high = below;
    }
    return low;
}

gsize interval_least_count(double alpha)
{
    gsize count = 1;
    while (!interval_rank(count, alpha))
        count++;
    return count;
}

/* A random pivot keeps the time linear on any file. GLib's generator takes a lock for each number,
 * so it only seeds this one, which is Knuth's. */
static gssize random_between(gssize least, gssize most)
{
    static _Thread_local guint64 state;
    state = state ? state * 6364136223846793005U + 1442695040888963407U : g_random_int();
    return least + (gssize)((state >> 32) * (guint64)(most - least + 1) >> 32);
}

double select_rank(double *values, gsize count, gsize rank)
{
    gssize left = 0, right = (gssize)count - 1, wanted = (gssize)rank;
    while (left < right) {
        double pivot = values[random_between(left, right)];
        gssize up = left, down = right;
        while (up <= down) {
            while (up < right && values[up] < pivot)
                up++;
            while (down > left && values[down] > pivot)
                down--;
            if (up <= down) {
                double swapped = values[up];
                values[up++] = values[down];
                values[down--] = swapped;
            }
        }
        if (down < wanted)
            left = up;
        if (wanted < up)
            right = down;
    }
    return values[rank];
}

Estimate estimate_between_ranks(double *values, gsize count, gsize low_rank, gsize high_rank)
{
    Estimate estimate = {.low = -INFINITY, .high = INFINITY, .count = count};
    gsize middle = count / 2;
    estimate.value = select_rank(values, count, middle);
    if (count % 2 == 0)
        estimate.value = (estimate.value + select_rank(values, middle, middle - 1)) / 2;
    if (low_rank)
        estimate.low = select_rank(values, middle, low_rank - 1);
    if (high_rank)
        estimate.high = select_rank(values + middle, count - middle, count - middle - high_rank);
    return estimate;
}

Estimate estimate_median(double *values, gsize count, double alpha)
{
    gsize rank = interval_rank(count, alpha);
    return estimate_between_ranks(values, count, rank, rank);
}

static double select_among_zeros(double *values, gsize stored, gsize zeros, gsize rank)
{
    gsize negative = 0;
    for (gsize i = 0; i < stored; i++)
        negative += values[i] < 0;
    if (rank < negative)
        return select_rank(values, stored, rank);
    return rank < negative + zeros ? 0 : select_rank(values, stored, rank - zeros);
}

Estimate estimate_padded_median(double *values, gsize stored, gsize count, double alpha)
{
    if (stored == count)
        return estimate_median(values, count, alpha);
    gsize zeros = count - stored, rank = interval_rank(count, alpha);
    double below = select_among_zeros(values, stored, zeros, (count - 1) / 2);
    return (Estimate){
        .value = (below + select_among_zeros(values, stored, zeros, count / 2)) / 2,
        .low = rank ? select_among_zeros(values, stored, zeros, rank - 1) : -INFINITY,
        .high = rank ? select_among_zeros(values, stored, zeros, count - rank) : INFINITY,
        .count = count,
    };
}

Estimate estimate_level(const gint64 *values, gsize count, double alpha)
{
    g_autofree double *copy = g_new(double, count);
    for (gsize i = 0; i < count; i++)
        copy[i] = (double)values[i];
    return estimate_median(copy, count, alpha);
}

/* A counter that is zero on both sides has not changed. */
static double ratio(double arm, double base)
{
    return arm == base ? 1 : arm / base;
}

double *paired_ratios(const gint64 *base, const gint64 *arm, gsize count)
{
    double *ratios = g_new(double, count);
    for (gsize i = 0; i < count; i++)
        ratios[i] = ratio((double)arm[i], (double)base[i]);
    return ratios;
}

Estimate estimate_paired_ratio(const gint64 *base, const gint64 *arm, gsize count, double alpha)
{
    g_autofree double *ratios = paired_ratios(base, arm, count);
    return estimate_median(ratios, count, alpha);
}

Estimate estimate_paired_difference(const gint64 *base, const gint64 *arm, gsize count,
                                    double alpha)
{
    g_autofree double *differences = g_new(double, count);
    for (gsize i = 0; i < count; i++)
        differences[i] = (double)arm[i] - (double)base[i];
    return estimate_median(differences, count, alpha);
}

Estimate estimate_unpaired_ratio(const gint64 *base, gsize base_count, const gint64 *arm,
                                 gsize arm_count, double alpha)
{
    Estimate under = estimate_level(base, base_count, alpha / 2);
    Estimate over = estimate_level(arm, arm_count, alpha / 2);
    gboolean bounded = estimate_is_bounded(under) && estimate_is_bounded(over);
    return (Estimate){
        .value = ratio(over.value, under.value),
        .low = bounded ? ratio(over.low, under.high) : -INFINITY,
        .high = bounded ? ratio(over.high, under.low) : INFINITY,
        .count = MIN(base_count, arm_count),
    };
}

double robust_deviation(double *values, gsize count, double centre)
{
    constexpr double DEVIATIONS_PER_MAD = 1.48;
    for (gsize i = 0; i < count; i++)
        values[i] = fabs(values[i] - centre);
    return DEVIATIONS_PER_MAD * select_rank(values, count, count / 2);
}
