#include "bound.h"

#include <math.h>

/* The stake is split between bets on these shares of winning rounds. Most of it is on a gate that
 * is far from its limit, and the rest decides a close one in the end. */
static const struct {
    double win_rate, stake;
} bets[] = {{0.98, 0.55}, {0.9, 0.25}, {0.72, 0.14}, {0.6, 0.04}, {0.54, 0.015}, {0.515, 0.005}};

/* What a stake of 1 has become. If at most half of all rounds win, its chance of ever reaching
 * 1 / alpha is at most alpha (Ville's inequality). */
static double wealth(gsize wins, gsize losses)
{
    double total = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(bets); i++) {
        double rate = bets[i].win_rate;
        total += bets[i].stake *
                 exp((double)wins * log(2 * rate) + (double)losses * log(2 * (1 - rate)));
    }
    return total;
}

gsize bound_rank(gsize count, double alpha)
{
    /* Wealth falls with each loss, so bisect for the first count of losses that is too many. */
    gsize low = 0, high = count / 2;
    while (low < high) {
        gsize losses = (low + high) / 2;
        if (wealth(count - losses, losses) >= 1 / alpha)
            low = losses + 1;
        else
            high = losses;
    }
    return low;
}

gsize bound_least_count(double alpha)
{
    gsize count = 1;
    while (!bound_rank(count, alpha))
        count++;
    return count;
}

Estimate estimate_gated_ratio(const gint64 *base, const gint64 *arm, gsize count, ErrorRates rates,
                              double limit)
{
    g_autofree double *ratios = paired_ratios(base, arm, count);
    gsize pass_rank = bound_rank(count, rates.pass);
    Estimate ratio = estimate_between_ranks(ratios, count, pass_rank, pass_rank);
    if (ratio.high <= limit)
        return ratio;
    return estimate_between_ranks(ratios, count, bound_rank(count, rates.regression), pass_rank);
}
