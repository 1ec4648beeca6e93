#include "explain.h"

#include "../analysis/compare.h"
#include "../analysis/stopping.h"
#include "../analysis/summary.h"
#include "../analysis/why.h"
#include "../launcher/interrupt.h"
#include "../measure/instruments/functions.h"
#include "../measure/instruments/profile.h"
#include "../subject/cache.h"
#include "../subject/level/level.h"
#include "../subject/origins.h"

enum {
    BUDGET_S = 30,
    WANTED_ROUNDS = 40,
    /* With no difference to find, more rounds would only follow the host's drift. */
    BUDGET_FOR_ONE_COMMAND_S = 3,
    ROUNDS_UNDER_PERF = 32,
    /* Fewer give no interval, once the error rate is shared between the groups of functions. */
    LEAST_ROUNDS_UNDER_PERF = 20,
};

static StoppingRule rule_under_probe(const Settings *settings, const Result *result)
{
    gboolean is_single = result->arms->len == 1;
    return (StoppingRule){
        .budget_s = is_single ? BUDGET_FOR_ONE_COMMAND_S : BUDGET_S,
        .least_rounds = least_rounds_for_verdict(result),
        .wanted_rounds = is_single ? 0 : WANTED_ROUNDS,
        .is_settled = settings->budget_s > 0 ? why_is_precise : why_is_settled,
    };
}

static StoppingRule rule_under_perf(const Settings *settings, const Result *result)
{
    gboolean is_brief = result->arms->len == 1 && !settings->rounds;
    double usual_s = is_brief ? BUDGET_FOR_ONE_COMMAND_S : BUDGET_S;
    return (StoppingRule){
        .most_rounds = settings->rounds ? settings->rounds : ROUNDS_UNDER_PERF,
        .budget_s = settings->budget_s > 0 ? settings->budget_s : usual_s,
        .least_rounds = is_brief ? least_rounds_for_verdict(result) : LEAST_ROUNDS_UNDER_PERF,
    };
}

static gboolean measure_functions(Bench *bench, const Result *result, const GPtrArray *subjects,
                                  GError **error)
{
    const Settings *settings = &bench->settings;
    g_autofree char *scratch = cache_scratch("perf", error);
    g_autoptr(Runner) runner = scratch ? bench_runner(bench, subjects, error) : nullptr;
    if (!runner)
        return FALSE;
    g_autofree char *file = g_build_filename(scratch, "perf.data", nullptr);
    gint64 wall_ns = (gint64)arm_level(((Subject *)subjects->pdata[0])->arm, METRIC_WALL).value;
    g_autoptr(Functions) functions = functions_new(runner_launcher(runner), wall_ns, file, error);
    if (!functions)
        return FALSE;

    g_autoptr(Result) again = result_of_stand_ins(result->arms);
    g_auto(Plan) plan = {.result = again, .label = "under perf", .progress = settings->progress};
    plan.rule = rule_under_perf(settings, result);
    plan.is_unpadded = subjects_keep_caches(subjects);
    for (guint i = 0; i < subjects->len; i++) {
        const Subject *subject = subjects->pdata[i];
        for (guint start = 0; start < functions_starts_a_round(functions); start++)
            entry_add_instrument(plan_add_entry(&plan, again->arms->pdata[i], subject->launch),
                                 instrument_functions(functions, subject->arm));
    }
    Outcome outcome = runner_run(runner, &plan);
    if (outcome.stopped == STOP_INTERRUPT)
        return FAIL(error, "under perf, the program was interrupted");
    if (result_has_failure(again))
        return FAIL(error, "under perf, %s", result_first_failure(again)->reason);
    return functions_finish(functions, outcome.rounds, error);
}

/* For a longer start they would double the wait, and its causes are rarely in C. */
static gboolean wants_functions(const Explanation *explanation, const Result *result)
{
    if (explanation->functions != FLAG_UNKNOWN)
        return explanation->functions == FLAG_TRUE;
    FOR_EACH (const Arm, arm, result->arms)
        if (arm_level(arm, METRIC_WALL).value >= SHORT_START_NS)
            return FALSE;
    return TRUE;
}

gboolean explain_run(Bench *bench, const Explanation *explanation, Result *result, GError **error)
{
    g_autoptr(GPtrArray) subjects =
        commands_prepare(&explanation->commands, &bench->settings, result, error);
    if (!subjects)
        return FALSE;
    StoppingRule rule = rule_under_probe(&bench->settings, result);
    Measurement measurement = {.rule = settings_apply(&bench->settings, rule), .probed = TRUE};
    if (!bench_measure(bench, result, subjects, &measurement, error))
        return FALSE;
    if (result_has_failure(result) || interrupt_signal())
        return TRUE;
    FOR_EACH (Subject, subject, subjects) {
        profile_drop_rare_lines(arm_profile(subject->arm));
        /* Between two commands, what each loads says what an import costs. */
        if (subjects->len == 1)
            profile_add_graph(subject->arm->profile, subject->launch, origins_of(subject));
    }
    if (!wants_functions(explanation, result) || interrupt_signal())
        return TRUE;
    g_autoptr(GError) problem = nullptr;
    if (!measure_functions(bench, result, subjects, &problem))
        result_add_finding(result, FINDING_NO_FUNCTIONS, problem->message);
    return TRUE;
}
