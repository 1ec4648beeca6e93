#include "bench.h"

#include "../launcher/interrupt.h"
#include "../measure/instruments/cold.h"
#include "../measure/instruments/phases.h"
#include "../measure/instruments/profile.h"
#include "../measure/instruments/rusage.h"
#include "../subject/level/level.h"
#include "../subject/level/pages.h"
#include "../subject/stamps.h"
#include "advantage.h"

Bench *bench_new(const Settings *settings, GError **error)
{
    if (!pinning_init(&(Pinning){0}, settings->cpu, error))
        return NULL;
    Counters *counters = counters_new(settings->events, error);
    if (!counters)
        return NULL;
    Bench *bench = g_new(Bench, 1);
    *bench = (Bench){
        .settings = *settings,
        .counters = counters,
        .random = g_rand_new_with_seed(settings->seed),
    };
    return bench;
}

void bench_free(Bench *bench)
{
    counters_free(bench->counters);
    g_rand_free(bench->random);
    g_free(bench);
}

StoppingRule settings_apply(const Settings *settings, StoppingRule defaults)
{
    if (settings->rounds)
        return (StoppingRule){.most_rounds = settings->rounds, .budget_s = settings->budget_s};
    if (settings->budget_s > 0)
        return (StoppingRule){.most_rounds = defaults.most_rounds,
                              .budget_s = settings->budget_s,
                              .is_settled = defaults.is_settled};
    return defaults;
}

Runner *bench_runner(Bench *bench, const GPtrArray *subjects, GError **error)
{
    int cpu = bench->settings.cpu;
    /* On one core, work that a change made serial would take no longer than before. */
    if (cpu == CPU_AUTO && subjects_use_cores(subjects))
        cpu = CPU_NONE;
    return runner_new(cpu, bench->random, error);
}

static gboolean add_entries(Bench *bench, Plan *plan, const Subject *subject,
                            const Measurement *measurement, GError **error)
{
    Entry *entry = plan_add_entry(plan, subject->arm, subject->launch);
    if (measurement->cold && !cold_attach(entry, subject->seen->footprint, plan->result, error))
        return FALSE;
    if (subject->arm->linkage != LINKAGE_NONE)
        entry_add_instrument(entry, instrument_phases());
    entry_add_instrument(entry, instrument_rusage());
    entry_add_instrument(entry, instrument_counters(bench->counters));
    if (!measurement->probed)
        return TRUE;
    return profile_attach(entry, plan_add_entry(plan, subject->arm, subject->launch), error);
}

static void describe(const Bench *bench, Result *result, const GPtrArray *subjects)
{
    const Conditions *conditions = &bench->settings.conditions;
    FOR_EACH (const Subject, subject, subjects)
        subject_describe(subject);
    counters_describe(bench->counters, result);
    result->seed = bench->settings.seed;
    result->complete = !interrupt_signal();
    result->expected_exit = conditions->expected_exit;
    result->input = conditions->input != NULL;
    result->tty = conditions->tty;
}

static Pages *warm_up(Runner *runner, const GPtrArray *subjects)
{
    Pages *pages = pages_evict(subjects);
    FOR_EACH (const Subject, subject, subjects)
        runner_warm_up(runner, subject->arm, subject->launch);
    pages_hold(pages);
    return pages;
}

gboolean bench_measure(Bench *bench, Result *result, GPtrArray *subjects,
                       const Measurement *measurement, GError **error)
{
    g_autoptr(Runner) runner = bench_runner(bench, subjects, error);
    if (!runner)
        return FALSE;
    g_autoptr(Stamps) stamps = stamps_take(subjects);
    g_autoptr(Pages) pages = measurement->cold ? NULL : warm_up(runner, subjects);
    g_auto(Plan) plan = {
        .result = result,
        .scenario = measurement->scenario,
        .label = measurement->scenario,
        .rule = measurement->rule,
        .progress = bench->settings.progress,
    };
    FOR_EACH (const Subject, subject, subjects) {
        g_autoptr(GError) problem = NULL;
        if (subject_is_ok(subject) && !add_entries(bench, &plan, subject, measurement, &problem))
            arm_set_aside(subject->arm, ARM_FAILED, problem->message);
    }
    Outcome outcome = runner_run(runner, &plan);
    result_set_sampling(result, measurement->scenario, runner_is_pinned(runner), outcome.stopped);
    stamps_check(stamps, subjects);
    describe(bench, result, subjects);
    return pages && !interrupt_signal() ? advantage_check(result, subjects, pages, error) : TRUE;
}
