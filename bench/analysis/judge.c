#include "judge.h"

#include "growth.h"
#include "summary.h"

#include <math.h>

/* Of a whole check. The mean takes half of the second. */
constexpr double WRONG_PASS = 0.05;
constexpr double WRONG_REGRESSION = 0.001;
/* A gap between two ratios that noise does not keep up for long. */
constexpr double CONTRADICTION = 0.08;
/* And one that would puzzle a reader. */
constexpr double PUZZLING_GAP = 0.03;

static gboolean is_constant(const Series *series)
{
    for (guint i = 1; i < series->values->len; i++)
        if (series_values(series)[i] != series_values(series)[0])
            return FALSE;
    return series->values->len > 1;
}

/* A check passes only if every gate does, so only the rate of regressions is divided among them. */
ErrorRates error_rates_of_gate(guint gates, RoundsKind kind)
{
    double share = kind == ROUNDS_ORDINARY_ALONE ? 1 : 0.5;
    return (ErrorRates){
        .pass = WRONG_PASS * share,
        .regression = WRONG_REGRESSION / 2 / gates * share,
        .betting_on_pass = kind == ROUNDS_SHARED ? BET_BOLDLY : BET_WARILY,
    };
}

SharedRounds comparison_shared_rounds(const Comparison *comparison)
{
    return (SharedRounds){.base = comparison->base->shared_ns, .arm = comparison->arm->shared_ns};
}

static gboolean has_shared_rounds(const Comparison *comparison)
{
    return comparison->paired && comparison->axis == AXIS_COMMAND &&
           g_str_equal(comparison->metric, METRIC_WALL) && comparison->base->shared_ns->len &&
           comparison->arm->shared_ns->len;
}

static Estimate median_ratio(const Comparison *comparison, Strictness strictness,
                             const Series *under, const Series *over)
{
    double alpha = strictness.alpha;
    RoundsKind kind = has_shared_rounds(comparison) ? ROUNDS_ORDINARY : ROUNDS_ORDINARY_ALONE;
    guint under_count = under->values->len, over_count = over->values->len;
    Estimate ratio;
    if (comparison->paired && strictness.gates)
        ratio = estimate_gated_ratio(
            series_values(under), series_values(over), MIN(under_count, over_count),
            error_rates_of_gate(strictness.gates, kind), comparison->limit);
    else if (comparison->paired)
        ratio = estimate_paired_ratio(series_values(under), series_values(over),
                                      MIN(under_count, over_count), alpha);
    else
        ratio = estimate_unpaired_ratio(series_values(under), under_count, series_values(over),
                                        over_count, alpha);
    /* A simulation that gives the same count twice has no noise to allow for. */
    if (g_str_equal(over->metric, METRIC_SIMULATED) && is_constant(under) && is_constant(over))
        ratio.low = ratio.high = ratio.value;
    return ratio;
}

/* A median is blind to a minority of slow starts, which a user still waits for. */
static void weigh_mean(Comparison *comparison, const Series *under, const Series *over,
                       double alpha)
{
    comparison->mean = estimate_mean_ratio(series_values(under), series_values(over),
                                           comparison->ratio.count, alpha * MEAN_ALPHA_SHARE);
    Verdict by_median = comparison->verdict;
    if (comparison->limit > 0)
        comparison->verdict =
            verdict_of_gate_with_mean(by_median, comparison->mean, comparison->limit);
    else
        comparison->verdict = verdict_of_change_with_mean(by_median, comparison->mean);
    comparison->by_mean = comparison->verdict != by_median;
}

/* A slow start counts in whichever kind of round it was seen. The allowance of one whole start is
 * for the noise of a few ordinary rounds on a busy host. */
static gboolean has_seen_slow_starts(const Comparison *comparison, const Series *under,
                                     const Series *over)
{
    gboolean demands_gain = comparison->limit > 0 && comparison->limit < 1;
    double limit = demands_gain ? comparison->limit : MAX(comparison->limit, 1 + PRECISION);
    double shared =
        excess_in_starts(comparison->base->shared_ns, comparison->arm->shared_ns, limit);
    return excess_in_starts(under->values, over->values, limit) + shared > 1;
}

/* Whether every ordinary round is far slower than the shared ones would have it. */
static gboolean is_contradicted(Estimate shared, const Series *under, const Series *over)
{
    gsize count = MIN(under->values->len, over->values->len);
    g_autofree double *ratios = paired_ratios(series_values(under), series_values(over), count);
    return select_rank(ratios, count, 0) > shared.value + CONTRADICTION;
}

static double width_of(Estimate estimate)
{
    return estimate.high - estimate.low;
}

/* Shared rounds speak where the ordinary ones have no verdict, or the same one less precisely. */
static gboolean prefers_shared(const Comparison *ordinary, const SharedJudgement *shared)
{
    if (ordinary->verdict == VERDICT_INCONCLUSIVE && shared->verdict != VERDICT_INCONCLUSIVE)
        return TRUE;
    if (ordinary->by_mean || ordinary->verdict != shared->verdict)
        return FALSE;
    return width_of(shared->ratio) < width_of(ordinary->ratio);
}

static gboolean finds_no_slowdown(Verdict verdict)
{
    return verdict == VERDICT_PASS || verdict == VERDICT_SAME;
}

static gboolean is_regression(SharedRounds rounds, double limit, ErrorRates rates)
{
    return shared_judge_gate(rounds, limit, rates).verdict == VERDICT_REGRESSION;
}

gboolean regression_hangs_on_causes(SharedRounds rounds, double limit, ErrorRates rates)
{
    SharedRounds explained = rounds;
    explained.is_explained = TRUE;
    return is_regression(explained, limit, rates) && !is_regression(rounds, limit, rates);
}

SharedJudgement judge_shared_gate(const Result *result, SharedRounds rounds, double limit,
                                  ErrorRates rates)
{
    rounds.is_explained =
        regression_hangs_on_causes(rounds, limit, rates) && growth_of_causes(result).low > limit;
    return shared_judge_gate(rounds, limit, rates);
}

static void weigh_shared_rounds(Comparison *comparison, const Result *result, guint gates,
                                const Series *under, const Series *over)
{
    SharedRounds rounds = comparison_shared_rounds(comparison);
    ErrorRates rates = error_rates_of_gate(MAX(gates, 1), ROUNDS_SHARED);
    SharedJudgement shared = comparison->limit > 0
                                 ? judge_shared_gate(result, rounds, comparison->limit, rates)
                                 : shared_judge_change(rounds);
    gboolean has_slow_starts = has_seen_slow_starts(comparison, under, over);
    if (has_slow_starts && finds_no_slowdown(comparison->verdict)) {
        comparison->verdict = VERDICT_INCONCLUSIVE;
        comparison->by_mean = TRUE;
    }
    if (finds_no_slowdown(shared.verdict) &&
        (has_slow_starts || is_contradicted(shared.ratio, under, over)))
        return;
    if (!prefers_shared(comparison, &shared))
        return;
    comparison->ratio = shared.ratio;
    comparison->mean = shared.mean;
    comparison->verdict = shared.verdict;
    comparison->by_mean = shared.by_mean;
    comparison->is_shared = TRUE;
    double by_times = arm_level(comparison->arm, METRIC_WALL).value /
                      arm_level(comparison->base, METRIC_WALL).value;
    comparison->times_mislead = fabs(by_times - shared.ratio.value) > PUZZLING_GAP;
}

void judge(Comparison *comparison, const Result *result, Strictness strictness)
{
    const Series *under = arm_series(comparison->base, comparison->metric);
    const Series *over = arm_series(comparison->arm, comparison->metric);
    comparison->ratio = median_ratio(comparison, strictness, under, over);
    gboolean is_gate = comparison->limit > 0;
    if (is_gate)
        comparison->verdict = verdict_of_gate(comparison->ratio, comparison->limit);
    else
        comparison->verdict = verdict_of_change(comparison->ratio);
    if (comparison->paired && (is_gate || comparison->axis == AXIS_COMMAND))
        weigh_mean(comparison, under, over, strictness.alpha);
    if (has_shared_rounds(comparison))
        weigh_shared_rounds(comparison, result, strictness.gates, under, over);
}
