#include "rounds.h"

#include "../launcher/interrupt.h"

/* How long a plan pursues its `wanted_rounds`. */
constexpr double PATIENCE_S = 120;

void shuffle(GPtrArray *items, GRand *random)
{
    for (gint32 i = (gint32)items->len - 1; i > 0; i--) {
        gint32 other = g_rand_int_range(random, 0, i + 1);
        gpointer swapped = items->pdata[i];
        items->pdata[i] = items->pdata[other];
        items->pdata[other] = swapped;
    }
}

static void run_round(Plan *plan, const Sampler *sampler, guint round)
{
    if (sampler->begin_round)
        sampler->begin_round(sampler->state, plan->entries, round);
    FOR_EACH (Entry, entry, plan->entries) {
        g_autoptr(GError) error = nullptr;
        if (entry->arm->status != ARM_OK || interrupt_signal())
            continue;
        if (sampler->take(sampler->state, entry, round, &error) || interrupt_signal())
            continue;
        g_prefix_error(&error, "the program ");
        arm_set_aside(entry->arm, ARM_FAILED, error->message);
    }
}

/* Commands are all compared with the first, so they need that one and another. */
static gboolean has_enough_arms(const Plan *plan)
{
    if (!plan->entries)
        return FALSE;
    const Arm *first = plan->result->arms->pdata[0];
    gboolean needs_first = !plan->scenario && plan->result->arms->len > 1;
    if (needs_first && first->status != ARM_OK)
        return FALSE;
    FOR_EACH (const Entry, entry, plan->entries)
        if (entry->arm->status == ARM_OK && !(needs_first && entry->arm == first))
            return TRUE;
    return FALSE;
}

/* It reaches 1 when the budget, stretched as the rule says, is used up. */
static double share_of_budget(const StoppingRule *rule, guint done, double elapsed_s, double next_s)
{
    if (rule->budget_s <= 0)
        return 0;
    /* Counting the next round in keeps within the budget. */
    double share = (elapsed_s + next_s) / rule->budget_s;
    if (rule->wanted_rounds) {
        double of_wanted = MAX((double)done / rule->wanted_rounds, elapsed_s / PATIENCE_S);
        share = MIN(share, of_wanted);
    }
    if (rule->least_rounds)
        share = MIN(share, (double)done / rule->least_rounds);
    return share;
}

/* Returns the seconds that it took. */
static double run_interlude(const Plan *plan, const Sampler *sampler, guint done)
{
    if (!plan->interlude || !has_enough_arms(plan))
        return 0;
    double start_s = sampler->now_s(sampler->state);
    plan->interlude(plan->interlude_state, done);
    return sampler->now_s(sampler->state) - start_s;
}

static StopReason sample(Plan *plan, const Sampler *sampler, GRand *random, guint *done)
{
    const StoppingRule *rule = &plan->rule;
    guint most_rounds = rule->most_rounds ? rule->most_rounds : MAX_ROUNDS;
    guint next_look = 1, at_once = MAX(sampler->rounds_at_once, 1);
    double start_s = sampler->now_s(sampler->state), interludes_s = 0;
    while (has_enough_arms(plan)) {
        if (plan->refresh && *done && *done % ROUNDS_IN_BLOCK == 0)
            plan->refresh(plan->refresh_state);
        shuffle(plan->entries, random);
        run_round(plan, sampler, *done);
        if (interrupt_signal())
            return STOP_INTERRUPT;
        ++*done;
        if (*done % at_once && *done < most_rounds)
            continue;
        interludes_s += run_interlude(plan, sampler, *done);
        if (interrupt_signal())
            return STOP_INTERRUPT;
        double elapsed_s = sampler->now_s(sampler->state) - start_s;
        double next_s = (elapsed_s - interludes_s) / *done * at_once;
        double share = share_of_budget(rule, *done, elapsed_s, next_s);
        if (plan->progress)
            plan->progress(plan->label, *done, MAX(share, (double)*done / most_rounds));
        if (!has_enough_arms(plan))
            break;
        if (rule->is_settled && (*done >= next_look || share >= 1)) {
            if (rule->is_settled(plan->result, plan->scenario))
                return STOP_SETTLED;
            /* A look costs time in proportion to the rounds, so long runs look less often. */
            next_look = *done + 1 + *done / 100;
        }
        if (*done == most_rounds)
            return STOP_ROUNDS;
        if (share >= 1)
            return STOP_BUDGET;
    }
    return interrupt_signal() ? STOP_INTERRUPT : STOP_FAILURE;
}

/* `earlier_series` counts those that the arm had from another plan. */
static void keep_finished_rounds(Arm *arm, guint earlier_series, Outcome outcome)
{
    for (guint i = earlier_series; i < arm->series->len; i++) {
        GArray *values = ((Series *)arm->series->pdata[i])->values;
        g_array_set_size(values, MIN(values->len, outcome.rounds));
    }
    if (outcome.rounds)
        return;
    g_ptr_array_set_size(arm->series, (gint)MIN(earlier_series, arm->series->len));
    if (arm->status == ARM_OK && !earlier_series)
        arm_set_aside(arm, ARM_SKIPPED,
                      outcome.stopped == STOP_INTERRUPT ? "interrupted before its first round"
                                                        : "what it is compared with failed");
}

Outcome rounds_run(Plan *plan, const Sampler *sampler, GRand *random)
{
    g_autoptr(GHashTable) earlier_series = g_hash_table_new(nullptr, nullptr);
    for (guint i = 0; plan->entries && i < plan->entries->len; i++) {
        Arm *arm = ((Entry *)plan->entries->pdata[i])->arm;
        g_hash_table_insert(earlier_series, arm, GUINT_TO_POINTER(arm->series->len));
    }
    Outcome outcome = {};
    outcome.stopped = sample(plan, sampler, random, &outcome.rounds);
    GHashTableIter each;
    g_hash_table_iter_init(&each, earlier_series);
    for (gpointer arm, count; g_hash_table_iter_next(&each, &arm, &count);)
        keep_finished_rounds(arm, GPOINTER_TO_UINT(count), outcome);
    return outcome;
}

double real_now_s(void *state)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}
