#include "causes.h"

#include "../analysis/growth.h"
#include "../analysis/why.h"
#include "../measure/abreast.h"
#include "../measure/instruments/profile.h"
#include "../subject/level/level.h"
#include "../subject/origins.h"
#include "sharing.h"

enum {
    BUDGET_S = 10,
    MOST_ROUNDS = 32,
    LEAST_ROUNDS = 11,      /* which allow for one that is disturbed */
    MOST_PAIRS_ABREAST = 6, /* which is enough to name one cause */
};

/* Subjects that have shared a CPU are known to bear company and not to gain by more cores. But the
 * probe changes their environment, for which they may write a cache anew. */
static guint pairs_abreast(const GPtrArray *subjects, const cpu_set_t *cores)
{
    if (subjects_keep_caches(subjects))
        return 0;
    guint pairs = MIN((guint)CPU_COUNT(cores) / 2, sharing_pairs_that_fit(subjects));
    return MIN(pairs, MOST_PAIRS_ABREAST);
}

static StoppingRule rule_after_gate(const Settings *settings, guint pairs)
{
    StoppingRule rule = {.most_rounds = MOST_ROUNDS / pairs, .budget_s = BUDGET_S};
    if (settings->budget_s > 0)
        rule.budget_s = MIN(rule.budget_s, settings->budget_s);
    else
        rule.least_rounds = (LEAST_ROUNDS + pairs - 1) / pairs;
    return rule;
}

static gboolean add_probed_pair(Plan *plan, const GPtrArray *subjects)
{
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        Entry *entry = plan_add_entry(plan, plan->result->arms->pdata[i], subject->launch);
        if (!profile_attach(nullptr, entry, origins_of(subject), nullptr))
            return FALSE;
    }
    return TRUE;
}

static void run_alone(Bench *bench, const GPtrArray *subjects, Plan *plan)
{
    g_autoptr(Runner) runner = bench_runner(bench, subjects, nullptr);
    if (runner)
        runner_run(runner, plan);
}

typedef struct {
    const char *announcement;
    gboolean have_shared;
    gboolean (*is_settled)(const Result *result, const char *scenario);
} Search;

static void seek(Bench *bench, Result *result, const GPtrArray *subjects, Search search)
{
    FOR_EACH (const Subject, subject, subjects)
        if (!subject->seen->trace)
            return;
    if (bench->settings.announce)
        bench->settings.announce(search.announcement);
    cpu_set_t cores = pinning_separate_cores(&bench->cpus);
    guint abreast = search.have_shared ? pairs_abreast(subjects, &cores) : 0;
    guint pairs = MAX(abreast, 1);
    g_autoptr(Result) again = result_of_stand_ins(result->arms);
    result_copy_gates(again, result);
    g_auto(Plan) plan = {
        .result = again,
        .rule = rule_after_gate(&bench->settings, pairs),
        .is_unpadded = subjects_keep_caches(subjects),
        .progress = bench->settings.progress,
    };
    plan.rule.is_settled = search.is_settled;
    for (guint pair = 0; pair < pairs; pair++)
        if (!add_probed_pair(&plan, subjects))
            return;
    if (abreast)
        abreast_run(&cores, &plan, bench->random);
    else
        run_alone(bench, subjects, &plan);
    for (guint i = 0; i < subjects->len && !result_has_failure(again); i++) {
        Arm *stand_in = again->arms->pdata[i];
        if (stand_in->profile) {
            stand_in->profile->is_abreast = abreast > 0;
            profile_drop_rare_lines(stand_in->profile);
        }
        ((Arm *)result->arms->pdata[i])->profile = g_steal_pointer(&stand_in->profile);
    }
}

void causes_explain(Bench *bench, Result *result, const GPtrArray *subjects)
{
    const Arm *base = result->arms->pdata[0];
    if (base->profile)
        return;
    Search search = {
        .announcement = "found a regression; looking for its causes",
        .have_shared = base->shared_ns->len > 0,
        .is_settled = why_has_found_cause,
    };
    seek(bench, result, subjects, search);
}

void causes_confirm(Bench *bench, Result *result, const GPtrArray *subjects)
{
    Search search = {
        .announcement = "suspecting a regression; looking for its causes",
        .have_shared = TRUE,
        .is_settled = growth_is_settled,
    };
    seek(bench, result, subjects, search);
}
