#include "sharing.h"

#include "../analysis/stopping.h"
#include "../analysis/summary.h"
#include "../subject/company.h"
#include "causes.h"

#include <math.h>

/* As shares of a start: what a clock may leave out of it, and how far that may differ between the
 * two commands. */
constexpr double MOST_UNCOUNTED = 0.03;
constexpr double MOST_UNCOUNTED_GAP = 0.005;
/* Of the budget; the rest is for ordinary rounds, should the change be near the limit. */
constexpr double BUDGET_SHARE = 0.8;
/* One command that takes so many times as long as the other needs no finer measure. */
constexpr double PLAINLY_DIFFERENT = 2;
/* The host's speed changes less within a short start, so sharing lessens only some hosts' noise.
 * It makes up for its margin where the ratios of a few ordinary rounds span more than this, divided
 * by the root of the count of lanes. */
constexpr double NOISY_SPAN = 0.09;
constexpr double MOST_MEMORY_BYTES = 2e9;

enum {
    MOST_LANES = 16,
    /* A busy host can spoil the first round, so a few more get the chance to allow sharing. */
    MOST_ATTEMPTS = 4,
    ROUNDS_TO_KNOW_CHILDREN = 3,
};

typedef struct {
    const Subject *subject;
    gint64 running_ns;               /* in the last ordinary round; 0 if the kernel does not tell */
    double uncounted_ns[OWN_CLOCKS]; /* in its ordinary rounds; see record_uncounted */
} Party;

struct Sharing {
    Bench *bench;
    const Measurement *measurement;
    Plan *plan;
    const GPtrArray *subjects;
    Party parties[2];
    Lanes lanes;
    Result *stand_ins; /* while shared rounds run */
    gboolean is_done, has_sought_causes;
};

/* Shared rounds check the first thread's clock exactly, so the least disturbed round may speak for
 * it. They cannot see the short sleep of a child, so there the worst round speaks. */
static gboolean record_uncounted(void *state, const Sample *sample, GError **error)
{
    Party *party = state;
    party->running_ns = sample->reply.running_ns;
    for (OwnClock clock = 0; clock < OWN_CLOCKS; clock++) {
        double ns = (double)(sample->reply.own_ns - own_time_ns(clock, &sample->reply));
        gboolean is_less = fabs(ns) < fabs(party->uncounted_ns[clock]);
        if (!sample->round || (clock == OWN_ALL_TASKS ? !is_less : is_less))
            party->uncounted_ns[clock] = ns;
    }
    return TRUE;
}

static double level_of(const Party *party, const char *metric)
{
    return arm_level(party->subject->arm, metric).value;
}

static gboolean accounts_for_both(const Sharing *sharing, OwnClock clock)
{
    const Party *base = &sharing->parties[0], *other = &sharing->parties[1];
    double start_ns = level_of(base, METRIC_WALL);
    double one_ns = base->uncounted_ns[clock], other_ns = other->uncounted_ns[clock];
    return MAX(fabs(one_ns), fabs(other_ns)) <= MOST_UNCOUNTED * start_ns &&
           fabs(one_ns - other_ns) <= MOST_UNCOUNTED_GAP * start_ns;
}

/* On one CPU, work that a change made serial would take no longer than before. So a program with
 * several tasks shares one only if, with all of its cores, it did not gain by them. */
static gboolean choose_clock(const Sharing *sharing, OwnClock *clock)
{
    const Footprint *base = sharing->parties[0].subject->seen->footprint;
    const Footprint *other = sharing->parties[1].subject->seen->footprint;
    gboolean has_threads = base->threads || other->threads;
    gboolean has_children = base->processes || other->processes;
    if (!sharing->parties[0].running_ns || !sharing->parties[1].running_ns)
        return FALSE;
    *clock = OWN_UNQUEUED;
    if (!has_threads && !has_children)
        return TRUE;
    /* Starting a task costs less on one CPU, and there a pool starts fewer. */
    if (base->threads != other->threads || base->processes != other->processes)
        return FALSE;
    *clock = OWN_ALL_TASKS;
    if (!has_threads && accounts_for_both(sharing, *clock))
        return arm_rounds(sharing->parties[0].subject->arm) >= ROUNDS_TO_KNOW_CHILDREN;
    *clock = OWN_FIRST_THREAD;
    return accounts_for_both(sharing, *clock);
}

static gboolean are_comparable(const Sharing *sharing)
{
    double base_ns = level_of(&sharing->parties[0], METRIC_WALL);
    double other_ns = level_of(&sharing->parties[1], METRIC_WALL);

    return MAX(base_ns, other_ns) < PLAINLY_DIFFERENT * MIN(base_ns, other_ns);
}

guint sharing_pairs_that_fit(const GPtrArray *subjects)
{
    double bytes = 0;
    FOR_EACH (const Subject, subject, subjects)
        bytes += arm_level(subject->arm, METRIC_PEAK_RSS).value;
    return (guint)MIN(MOST_LANES, MOST_MEMORY_BYTES / bytes);
}

static gboolean gains_by_sharing(const Sharing *sharing, guint rounds_done)
{
    if (level_of(&sharing->parties[0], METRIC_WALL) >= SHORT_START_NS)
        return TRUE;
    if (rounds_done < MOST_ATTEMPTS)
        return FALSE;
    const Series *base = arm_series(sharing->parties[0].subject->arm, METRIC_WALL);
    const Series *other = arm_series(sharing->parties[1].subject->arm, METRIC_WALL);
    g_autofree double *ratios =
        paired_ratios(series_values(base), series_values(other), rounds_done);
    Estimate span = estimate_between_ranks(ratios, rounds_done, 1, 1);
    return (span.high - span.low) * sqrt(CPU_COUNT(&sharing->lanes.cpus)) > NOISY_SPAN;
}

static void seek_causes(void *state, guint rounds_done)
{
    Sharing *sharing = state;
    if (sharing->has_sought_causes ||
        level_of(&sharing->parties[0], METRIC_WALL) < SHORT_START_NS ||
        !sharing_needs_causes(sharing->stand_ins))
        return;
    sharing->has_sought_causes = TRUE;
    causes_confirm(sharing->bench, sharing->stand_ins, sharing->subjects);
}

/* Profiles stay only with the regression that they explain. */
static void keep_shared_rounds(const Sharing *sharing)
{
    for (guint i = 0; i < 2; i++) {
        Arm *arm = sharing->parties[i].subject->arm, *stand_in = sharing->stand_ins->arms->pdata[i];
        const GArray *times = arm_series(stand_in, METRIC_WALL)->values;
        g_array_append_vals(arm->shared_ns, times->data, times->len);
        arm->profile = g_steal_pointer(&stand_in->profile);
    }
    if (check_verdict(sharing->plan->result) == VERDICT_REGRESSION)
        return;
    for (guint i = 0; i < 2; i++)
        g_clear_pointer(&sharing->parties[i].subject->arm->profile, profile_free);
}

/* A program that fails here has met its rival after all, and is left to ordinary rounds. */
static void run_shared_rounds(Sharing *sharing)
{
    Plan *ordinary = sharing->plan;
    g_autoptr(Result) stand_ins = result_of_stand_ins(ordinary->result->arms);
    result_copy_gates(stand_ins, ordinary->result);
    sharing->stand_ins = stand_ins;
    g_auto(Plan) plan = {
        .result = stand_ins,
        .label = "on a shared CPU",
        .rule = {.budget_s = ordinary->rule.budget_s * BUDGET_SHARE,
                 .is_settled = sharing_is_settled},
        .is_unpadded = ordinary->is_unpadded,
        .progress = ordinary->progress,
        .refresh = ordinary->refresh,
        .refresh_state = ordinary->refresh_state,
        .interlude = sharing->measurement->has_shared_enough ? nullptr : seek_causes,
        .interlude_state = sharing,
    };
    gboolean has_own_rule = sharing->measurement->has_shared_enough != nullptr;
    if (has_own_rule)
        plan.rule.is_settled = sharing->measurement->has_shared_enough;
    for (guint i = 0; i < 2; i++)
        plan_add_entry(&plan, stand_ins->arms->pdata[i], sharing->parties[i].subject->launch);
    Outcome outcome = lanes_run(&sharing->lanes, &plan);
    FOR_EACH (const Arm, arm, stand_ins->arms)
        if (outcome.rounds && arm->status == ARM_FAILED)
            result_add_finding(ordinary->result, FINDING_FAILED_IN_COMPANY, arm->name, arm->reason);
    if (!outcome.rounds || outcome.stopped == STOP_FAILURE || result_has_failure(stand_ins) ||
        result_has_failure(ordinary->result) || (!has_own_rule && sharing_is_needless(stand_ins)))
        return;
    keep_shared_rounds(sharing);
    /* Ordinary rounds that are past the budget would not give a narrower interval than these. */
    if (!named_list_length(stand_ins->gates) && outcome.stopped == STOP_BUDGET &&
        outcome.rounds >= ordinary->rule.least_rounds) {
        ordinary->rule.least_rounds = MIN(ordinary->rule.least_rounds, ROUNDS_FOR_COMPARED_TIMES);
        ordinary->rule.wanted_rounds = 0;
    }
}

static void interlude(void *state, guint rounds_done)
{
    Sharing *sharing = state;
    if (sharing->is_done || rounds_done > MOST_ATTEMPTS)
        return;
    if (!gains_by_sharing(sharing, rounds_done) || !are_comparable(sharing) ||
        !choose_clock(sharing, &sharing->lanes.clock))
        return;
    sharing->is_done = TRUE;
    sharing->lanes.most_lanes = sharing_pairs_that_fit(sharing->subjects);
    sharing->lanes.running_alone_ns =
        sharing->parties[0].running_ns + sharing->parties[1].running_ns;
    run_shared_rounds(sharing);
}

Sharing *sharing_attach(Bench *bench, Plan *plan, const GPtrArray *subjects,
                        const Measurement *measurement)
{
    const Result *result = plan->result;
    gboolean is_timed =
        !named_list_length(result->gates) || named_list_find(result->gates, METRIC_WALL);
    gboolean is_pair = subjects->len == 2 && plan->entries && plan->entries->len == 2;
    if (!is_timed || !is_pair || !subjects_tolerate_company(subjects))
        return nullptr;
    Sharing *sharing = g_new(Sharing, 1);
    *sharing = (Sharing){
        .bench = bench,
        .measurement = measurement,
        .plan = plan,
        .subjects = subjects,
        .lanes = {.cpus = bench->cpus.candidates, .random = bench->random},
    };
    for (guint i = 0; i < 2; i++) {
        Entry *entry = plan->entries->pdata[i];
        Party *party = &sharing->parties[i];
        party->subject = subjects->pdata[i];
        entry->launch->reads_schedule = TRUE;
        entry_add_instrument(entry, (Instrument){.state = party, .record = record_uncounted});
    }
    plan->interlude = interlude;
    plan->interlude_state = sharing;
    return sharing;
}

void sharing_free(Sharing *sharing)
{
    g_free(sharing);
}
