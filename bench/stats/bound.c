#include "bound.h"

#include <math.h>

enum {
    BETS = 6
};

/* The stake is split between bets on these shares of winning rounds. The small parts on rates near
 * a half decide a close gate in the end. */
static const struct {
    double win_rate, stake;
} bets[][BETS] = {
    [BET_BOLDLY] =
        {{0.98, 0.55}, {0.9, 0.25}, {0.72, 0.14}, {0.6, 0.04}, {0.54, 0.015}, {0.515, 0.005}},
    [BET_WARILY] =
        {{0.95, 0.28}, {0.8, 0.47}, {0.68, 0.18}, {0.6, 0.05}, {0.54, 0.015}, {0.515, 0.005}},
};

/* What a stake of 1 has become. If at most half of all rounds win, its chance of ever reaching
 * 1 / alpha is at most alpha (Ville's inequality). */
static double wealth(Betting betting, gsize wins, gsize losses)
{
    double total = 0;
    for (gsize i = 0; i < BETS; i++) {
        double rate = bets[betting][i].win_rate;
        total += bets[betting][i].stake *
                 exp((double)wins * log(2 * rate) + (double)losses * log(2 * (1 - rate)));
    }
    return total;
}

gsize bound_rank(Betting betting, gsize count, double alpha)
{
    /* Wealth falls with each loss, so bisect for the first count of losses that is too many. */
    gsize low = 0, high = count / 2;
    while (low < high) {
        gsize losses = (low + high) / 2;
        if (wealth(betting, count - losses, losses) >= 1 / alpha)
            low = losses + 1;
        else
            high = losses;
    }
    return low;
}

gsize sign_test_rank(gsize count, double alpha)
{
    double chance = pow(0.5, (double)count), tail = chance;
    gsize losses = 0;
    while (tail <= alpha && losses < count / 2) {
        chance *= (double)(count - losses) / (double)(losses + 1);
        tail += chance;
        losses++;
    }
    return losses;
}

gsize bound_least_count(double alpha)
{
    gsize count = 1;
    while (!bound_rank(BET_BOLDLY, count, alpha))
        count++;
    return count;
}

Estimate estimate_gated_ratio(const gint64 *base, const gint64 *arm, gsize count, ErrorRates rates,
                              double limit)
{
    g_autofree double *ratios = paired_ratios(base, arm, count);
    gsize pass_rank = bound_rank(rates.betting_on_pass, count, rates.pass);
    Estimate ratio = estimate_between_ranks(ratios, count, pass_rank, pass_rank);
    if (ratio.high <= limit)
        return ratio;
    return estimate_between_ranks(ratios, count, bound_rank(BET_BOLDLY, count, rates.regression),
                                  pass_rank);
}
