#include "gate.h"

#include "../analysis/stopping.h"
#include "../launcher/interrupt.h"
#include "../measure/instruments/rusage.h"
#include "../measure/instruments/simulate.h"
#include "../subject/cache.h"
#include "causes.h"
#include "forbid.h"

enum {
    BUDGET_S = 60,
    /* With the fewest rounds that give an interval, one disturbed round would leave it undecided.
     */
    SPARE_ROUNDS = 8,
};

gboolean gate_is_event(const char *metric)
{
    return !rusage_has_metric(metric) && !g_str_equal(metric, METRIC_SIMULATED);
}

StoppingRule gate_rule(const Result *result)
{
    return (StoppingRule){
        .budget_s = BUDGET_S,
        .least_rounds = least_rounds_for_verdict(result) + SPARE_ROUNDS,
        .is_settled = gates_are_settled,
    };
}

static gboolean check_measurable(const Bench *bench, const Result *result, GError **error)
{
    FOR_EACH (const Gate, gate, result->gates->items) {
        const char *obstacle = counters_obstacle(bench->counters, gate->metric);
        if (obstacle)
            return FAIL(error, "cannot gate on %s: %s; try --gate " METRIC_SIMULATED, gate->metric,
                        obstacle);
        if (g_str_equal(gate->metric, METRIC_SIMULATED) && !simulate_is_possible(error))
            return FALSE;
    }
    return TRUE;
}

static gboolean simulation_is_decided(const Result *result, const char *scenario)
{
    g_autoptr(GPtrArray) gates = compare_arms(result, nullptr);
    FOR_EACH (const Comparison, gate, gates)
        if (g_str_equal(gate->metric, METRIC_SIMULATED))
            return gate->verdict != VERDICT_INCONCLUSIVE;
    return FALSE;
}

static gboolean simulate(Bench *bench, Result *result, const GPtrArray *subjects, GError **error)
{
    g_autoptr(Runner) runner = bench_runner(bench, subjects, error);
    if (!runner)
        return FALSE;
    g_auto(Plan) plan = {
        .result = result,
        .label = "under valgrind",
        .rule = gate_rule(result),
        .progress = bench->settings.progress,
    };
    plan.rule.is_settled = simulation_is_decided;
    if (bench->settings.budget_s > 0) {
        plan.rule.budget_s = bench->settings.budget_s;
        plan.rule.least_rounds = 2; /* which decide, if the counts repeat exactly */
    }
    FOR_EACH (const Subject, subject, subjects) {
        Entry *entry = plan_add_entry(&plan, subject->arm, subject->launch);
        g_autofree char *scratch = cache_scratch("counts", error);
        if (!scratch || !simulate_attach(entry, scratch, error))
            return FALSE;
    }
    runner_run(runner, &plan);
    return TRUE;
}

/* Causes are medians too, and would find nothing in a regression of a few slow starts. Nor has a
 * speed-up that falls short of a negative limit any. */
static gboolean has_regressed_in_the_median(const Result *result)
{
    g_autoptr(GPtrArray) gates = compare_arms(result, nullptr);
    FOR_EACH (const Comparison, gate, gates)
        if (gate->verdict == VERDICT_REGRESSION && !gate->by_mean && gate->ratio.low > 1)
            return TRUE;
    return FALSE;
}

gboolean gate_run(Bench *bench, const Commands *commands, Result *result, GError **error)
{
    if (!check_measurable(bench, result, error))
        return FALSE;
    g_autoptr(GPtrArray) subjects = commands_prepare(commands, &bench->settings, result, error);
    if (!subjects)
        return FALSE;
    Subject *new = subjects->pdata[subjects->len - 1];
    if (commands->forbidden && !forbid_judge(new, commands->forbidden, error))
        return FALSE;
    gboolean needs_times = check_needs_times(result);
    Measurement measurement = {.rule = {.most_rounds = 1}}; /* since an arm must have a sample */
    if (needs_times)
        measurement = (Measurement){.rule = settings_apply(&bench->settings, gate_rule(result)),
                                    .may_share = TRUE};
    if (!bench_measure(bench, result, subjects, &measurement, error))
        return FALSE;
    if (!needs_times || result_has_failure(result) || interrupt_signal())
        return TRUE;
    if (named_list_find(result->gates, METRIC_SIMULATED) &&
        !simulate(bench, result, subjects, error))
        return FALSE;
    if (check_verdict(result) == VERDICT_REGRESSION) {
        if (has_regressed_in_the_median(result))
            causes_explain(bench, result, subjects);
        return TRUE;
    }
    /* A counter can also be lost in the course of the rounds. */
    return check_measurable(bench, result, error);
}
