#include "shared.h"

/* A shared round shows between these shares of a change. */
constexpr double LEAST_SHOWN = 0.66;
constexpr double MOST_SHOWN = 1.8;
constexpr double MOST_SHOWN_IF_EXPLAINED = 1.15;

enum {
    ROUNDS_TO_CALL_LARGE = 3,
    ROUNDS_TO_CALL_NEAR = 40,
};

static const gint64 *values_of(const GArray *times)
{
    return (const gint64 *)(void *)times->data;
}

static gsize count_of(SharedRounds rounds)
{
    return MIN(rounds.base->len, rounds.arm->len);
}

static Estimate with_margin(SharedRounds rounds, Estimate shown)
{
    double low = shown.low - 1, high = shown.high - 1;
    double most_shown = rounds.is_explained ? MOST_SHOWN_IF_EXPLAINED : MOST_SHOWN;
    shown.low = 1 + MIN(low / LEAST_SHOWN, low / most_shown);
    shown.high = 1 + MAX(high / LEAST_SHOWN, high / most_shown);
    return shown;
}

static MeanRatio mean_of(SharedRounds rounds)
{
    MeanRatio mean = estimate_mean_ratio(values_of(rounds.base), values_of(rounds.arm),
                                         count_of(rounds), DEFAULT_ALPHA * MEAN_ALPHA_SHARE);
    mean.ratio = with_margin(rounds, mean.ratio);
    return mean;
}

SharedJudgement shared_judge_gate(SharedRounds rounds, double limit, ErrorRates rates)
{
    double shown_limit = 1 + (limit - 1) * (limit < 1 ? MOST_SHOWN : LEAST_SHOWN);
    SharedJudgement judgement = {
        .ratio =
            with_margin(rounds, estimate_gated_ratio(values_of(rounds.base), values_of(rounds.arm),
                                                     count_of(rounds), rates, shown_limit)),
        .mean = mean_of(rounds),
    };
    judgement.verdict = verdict_of_gate(judgement.ratio, limit);
    judgement.by_mean =
        judgement.verdict == VERDICT_PASS && !mean_allows_pass(judgement.mean, limit);
    if (judgement.by_mean)
        judgement.verdict = VERDICT_INCONCLUSIVE;
    return judgement;
}

static Estimate shown_change(SharedRounds rounds)
{
    gsize count = count_of(rounds), rank = bound_rank(BET_WARILY, count, DEFAULT_ALPHA / 2);
    g_autofree double *ratios = paired_ratios(values_of(rounds.base), values_of(rounds.arm), count);
    return estimate_between_ranks(ratios, count, rank, rank);
}

SharedJudgement shared_judge_change(SharedRounds rounds)
{
    SharedJudgement judgement = {
        .ratio = with_margin(rounds, shown_change(rounds)),
        .mean = mean_of(rounds),
    };
    Verdict by_median = verdict_of_change(judgement.ratio);
    judgement.by_mean = verdict_of_change_with_mean(by_median, judgement.mean) != by_median;
    judgement.verdict = judgement.by_mean ? VERDICT_INCONCLUSIVE : by_median;
    return judgement;
}

gboolean shared_change_is_precise(SharedRounds rounds)
{
    return change_is_precise(shown_change(rounds));
}

gboolean shared_change_is_large(SharedRounds rounds, double size)
{
    gsize count = count_of(rounds);
    if (count < ROUNDS_TO_CALL_LARGE)
        return FALSE;
    g_autofree double *ratios = paired_ratios(values_of(rounds.base), values_of(rounds.arm), count);
    Estimate range = estimate_between_ranks(ratios, count, 1, 1);
    return range.low > 1 + size || range.high < 1 / (1 + size);
}

gboolean shared_change_is_near(SharedRounds rounds, double limit)
{
    double shown = shown_change(rounds).value;
    Estimate exact = with_margin(rounds, (Estimate){.value = shown, .low = shown, .high = shown});
    return count_of(rounds) >= ROUNDS_TO_CALL_NEAR && exact.low <= limit && limit <= exact.high;
}

gboolean shared_has_slow_starts(SharedRounds rounds, double limit)
{
    return excess_in_starts(rounds.base, rounds.arm, MAX(limit, shown_change(rounds).value)) > 1;
}

double excess_in_starts(const GArray *base, const GArray *arm, double limit)
{
    gsize count = MIN(base->len, arm->len);
    double base_sum = 0, arm_sum = 0;
    for (gsize i = 0; i < count; i++) {
        base_sum += (double)values_of(base)[i];
        arm_sum += (double)values_of(arm)[i];
    }
    return count ? (arm_sum / base_sum - limit) * (double)count : 0;
}
