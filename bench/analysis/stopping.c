#include "stopping.h"

#include "judge.h"
#include "summary.h"

/* Beyond these, ordinary rounds are soon decided, and give the size without a margin. */
constexpr double LARGE_FOR_GATE = 0.25;
constexpr double LARGE_FOR_CHANGE = 0.08;

enum {
    /* If one start in five is slow, this many meet one with a chance of 95%. */
    STARTS_TO_PASS = 14,
    /* A pass looks for slow starts for at least this long, if that is sooner. */
    LOOKING_NS = 500000000,
    ROUNDS_FOR_SHORT_TIMES = 20,
};

/* An arm with nothing to be compared with is sampled until its own median is as precise. */
static gboolean levels_are_settled(const Result *result, const char *scenario)
{
    FOR_EACH (const Arm, arm, result->arms) {
        const Series *wall = arm_series(arm, METRIC_WALL);
        if (!wall || g_strcmp0(arm->scenario, scenario) != 0)
            continue;
        Estimate level = estimate_level(series_values(wall), wall->values->len, DEFAULT_ALPHA);
        if (level.high - level.low > 2 * PRECISION * level.value)
            return FALSE;
    }
    return TRUE;
}

static gboolean change_is_settled(const Comparison *comparison)
{
    if (comparison->verdict == VERDICT_INCONCLUSIVE)
        return FALSE;
    if (!comparison->is_shared)
        return change_is_precise(comparison->ratio);
    /* The margin of shared rounds would blur a change that a few more seconds can size. */
    if (arm_level(comparison->base, METRIC_WALL).value < SHORT_START_NS)
        return arm_rounds(comparison->arm) >= ROUNDS_FOR_SHORT_TIMES &&
               change_is_precise(comparison->ratio);
    return arm_rounds(comparison->arm) >= ROUNDS_FOR_COMPARED_TIMES &&
           shared_change_is_precise(comparison_shared_rounds(comparison));
}

gboolean comparisons_are_settled(const Result *result, const char *scenario)
{
    g_autoptr(GPtrArray) comparisons = compare_scenario(result, scenario);
    FOR_EACH (const Comparison, comparison, comparisons)
        if (!change_is_settled(comparison))
            return FALSE;
    return comparisons->len || levels_are_settled(result, scenario);
}

static const GArray *wall_times(const Arm *arm)
{
    return arm_series(arm, METRIC_WALL)->values;
}

static gboolean has_looked_for_slow_starts(const Arm *arm)
{
    const GArray *kinds[] = {wall_times(arm), arm->shared_ns};
    gint64 starts = 0, total_ns = 0;
    for (gsize kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        for (guint i = 0; i < kinds[kind]->len && starts < STARTS_TO_PASS; i++, starts++)
            total_ns += times_at(kinds[kind], i);
    }
    return starts == STARTS_TO_PASS || total_ns >= LOOKING_NS;
}

gboolean gates_are_settled(const Result *result, const char *scenario)
{
    g_autoptr(GPtrArray) gates = compare_scenario(result, scenario);
    gboolean all_pass = TRUE;
    FOR_EACH (const Comparison, gate, gates) {
        if (gate->verdict == VERDICT_REGRESSION)
            return TRUE;
        if (gate->verdict != VERDICT_PASS || !has_looked_for_slow_starts(gate->arm))
            all_pass = FALSE;
    }
    return all_pass;
}

static SharedRounds rounds_of_stand_ins(const Result *result)
{
    return (SharedRounds){.base = wall_times(result->arms->pdata[0]),
                          .arm = wall_times(result->arms->pdata[1])};
}

gboolean sharing_is_needless(const Result *result)
{
    double large = named_list_length(result->gates) ? LARGE_FOR_GATE : LARGE_FOR_CHANGE;
    return shared_change_is_large(rounds_of_stand_ins(result), large);
}

gboolean sharing_needs_causes(const Result *result)
{
    const Gate *gate = named_list_find(result->gates, METRIC_WALL);
    if (!gate)
        return FALSE;
    ErrorRates rates = error_rates_of_gate(count_gates(result), ROUNDS_SHARED);
    return regression_hangs_on_causes(rounds_of_stand_ins(result), gate->limit, rates);
}

gboolean sharing_is_settled(const Result *result, const char *scenario)
{
    SharedRounds rounds = rounds_of_stand_ins(result);
    const Gate *gate = named_list_find(result->gates, METRIC_WALL);
    /* Ordinary rounds judge slow starts. */
    double limit = gate ? gate->limit : 1 + LARGE_FOR_CHANGE;
    if (sharing_is_needless(result) || shared_has_slow_starts(rounds, limit))
        return TRUE;
    if (!gate)
        return shared_judge_change(rounds).verdict != VERDICT_INCONCLUSIVE &&
               shared_change_is_precise(rounds);
    ErrorRates rates = error_rates_of_gate(count_gates(result), ROUNDS_SHARED);
    Verdict verdict = judge_shared_gate(result, rounds, gate->limit, rates).verdict;
    if (verdict == VERDICT_PASS)
        return has_looked_for_slow_starts(result->arms->pdata[1]);
    /* Until causes have been sought, they may yet narrow the margin. */
    const Arm *base = result->arms->pdata[0];
    rounds.is_explained = gate->limit >= 1 && !base->profile && !sharing_needs_causes(result);
    return verdict == VERDICT_REGRESSION || shared_change_is_near(rounds, gate->limit);
}
