#include "bench.h"

#include "../launcher/interrupt.h"
#include "../measure/instruments/cold.h"
#include "../measure/instruments/phases.h"
#include "../measure/instruments/profile.h"
#include "../measure/instruments/rusage.h"
#include "../subject/company.h"
#include "../subject/level/level.h"
#include "../subject/level/pages.h"
#include "../subject/origins.h"
#include "../subject/stamps.h"
#include "advantage.h"
#include "sharing.h"

Bench *bench_new(const Settings *settings, GError **error)
{
    Pinning cpus;
    if (!pinning_init(&cpus, settings->cpu, error))
        return nullptr;
    Counters *counters = counters_new(settings->events, nullptr, error);
    if (!counters)
        return nullptr;
    Bench *bench = g_new(Bench, 1);
    *bench = (Bench){
        .settings = *settings,
        .cpus = cpus,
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

static gboolean add_entries(Bench *bench, Plan *plan, Subject *subject,
                            const Measurement *measurement, GError **error)
{
    Entry *entry = plan_add_entry(plan, subject->arm, subject->launch);
    if (measurement->cold && !cold_attach(entry, subject->seen->footprint, plan->result, error))
        return FALSE;
    if (subject->arm->linkage != LINKAGE_NONE)
        entry_add_instrument(entry, instrument_phases(bench->counters));
    entry_add_instrument(entry, instrument_rusage());
    entry_add_instrument(entry, instrument_counters(bench->counters));
    if (!measurement->probed)
        return TRUE;
    Entry *probed = plan_add_entry(plan, subject->arm, subject->launch);
    return profile_attach(entry, probed, origins_of(subject), error);
}

void bench_describe(const Bench *bench, Result *result)
{
    const Conditions *conditions = &bench->settings.conditions;
    counters_describe(bench->counters, result);
    result->seed = bench->settings.seed;
    result->complete = !interrupt_signal();
    result->expected_exit = conditions->expected_exit;
    result->input = conditions->input != nullptr;
    result->tty = conditions->tty;
}

typedef struct {
    Runner *runner;
    const GPtrArray *subjects;
    gboolean is_together;
    gboolean are_warm; /* the watch has run them just as they will be timed */
    guint first;       /* the subject that the next warm-up begins with */
    Pages *pages;      /* nullptr before a warm-up */
} Warming;

static void warming_clear(Warming *warming)
{
    g_clear_pointer(&warming->pages, pages_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Warming, warming_clear)

static void warm_up(Warming *warming)
{
    const GPtrArray *subjects = warming->subjects;
    warming_clear(warming);
    warming->pages = pages_evict(subjects);
    if (warming->are_warm && !pages_were_evicted(warming->pages))
        return;
    g_auto(Plan) plan = {};
    for (guint i = 0; i < subjects->len; i++) {
        const Subject *subject = subjects->pdata[(warming->first + i) % subjects->len];
        if (warming->is_together)
            plan_add_entry(&plan, subject->arm, subject->launch);
        else
            runner_warm_up(warming->runner, subject->arm, subject->launch);
    }
    if (plan.entries)
        runner_warm_up_together(warming->runner, plan.entries);
    warming->first++;
    pages_hold(warming->pages);
}

/* Where in memory a file's pages land is luck, and more rounds on the same pages would only measure
 * that luck more exactly. */
static void warm_up_anew(void *state)
{
    Warming *warming = state;
    if (pages_were_evicted(warming->pages))
        warm_up(warming);
}

gboolean bench_measure(Bench *bench, Result *result, GPtrArray *subjects,
                       const Measurement *measurement, GError **error)
{
    g_autoptr(Runner) runner = bench_runner(bench, subjects, error);
    if (!runner)
        return FALSE;
    g_autoptr(Stamps) stamps = stamps_take(subjects);
    gboolean keep_caches = subjects_keep_caches(subjects);
    g_auto(Warming) warming = {
        .runner = runner,
        .subjects = subjects,
        .are_warm = !measurement->scenario && !subjects_have_written(subjects) && !keep_caches,
        .is_together = bench->settings.cpu == CPU_AUTO && subjects_tolerate_company(subjects),
    };
    if (!measurement->cold)
        warm_up(&warming);
    g_auto(Plan) plan = {
        .result = result,
        .scenario = measurement->scenario,
        .label = measurement->scenario,
        .rule = measurement->rule,
        .is_unpadded = keep_caches,
        .progress = bench->settings.progress,
        .refresh = measurement->cold ? nullptr : warm_up_anew,
        .refresh_state = &warming,
    };
    FOR_EACH (Subject, subject, subjects) {
        g_autoptr(GError) problem = nullptr;
        if (subject_is_ok(subject) && !add_entries(bench, &plan, subject, measurement, &problem))
            arm_set_aside(subject->arm, ARM_FAILED, problem->message);
    }
    g_autoptr(Sharing) sharing = nullptr;
    if (measurement->may_share && !bench->settings.rounds)
        sharing = sharing_attach(bench, &plan, subjects, measurement);
    Outcome outcome = runner_run(runner, &plan);
    result_set_sampling(result, measurement->scenario, runner_is_pinned(runner), outcome.stopped);
    stamps_check(stamps, subjects);
    FOR_EACH (const Subject, subject, subjects)
        subject_describe(subject);
    bench_describe(bench, result);
    if (!warming.pages || interrupt_signal())
        return TRUE;
    return advantage_check(result, subjects, warming.pages, error);
}
