#include "rounds.h"

#include "cold.h"
#include "interrupt.h"
#include "probe.h"
#include "profile.h"

enum {
    MAX_PADDING = 4096
};

/* Past the budget, `min_rounds` is pursued for at most this long in each scenario. */
static const double MIN_ROUNDS_PATIENCE_S = 120;

struct Rounds {
    RoundsSettings *settings;
    Sampler sampler;
    Pinning pinning;
    GRand *random;
};

typedef struct {
    Arm *arm;
    Launch *launch;
    ColdFiles *cold; /* or NULL */
    Probe *probe;    /* or NULL */
} Entry;

/* The arms that share rounds. */
typedef struct {
    Result *result;
    const char *scenario;
    GPtrArray *entries;
    double budget_s;
    guint done;
    gint64 least_idle_ns;
} Group;

Rounds *rounds_new(RoundsSettings *settings, GError **error)
{
    g_autoptr(Rounds) rounds = g_new0(Rounds, 1);
    rounds->settings = settings;
    rounds->random = g_rand_new_with_seed(settings->seed);
    rounds->sampler.timeout_s = settings->timeout_s;
    gboolean ready = pinning_init(&rounds->pinning, settings->cpu, error) &&
                     (rounds->sampler.counters = counters_new(settings->events, error)) &&
                     (rounds->sampler.launcher = launcher_new(STREAMS_QUIET, error));
    return ready ? g_steal_pointer(&rounds) : NULL;
}

void rounds_free(Rounds *rounds)
{
    g_clear_pointer(&rounds->sampler.launcher, launcher_free);
    g_clear_pointer(&rounds->sampler.counters, counters_free);
    g_rand_free(rounds->random);
    g_free(rounds);
}

const Counters *rounds_counters(const Rounds *rounds)
{
    return rounds->sampler.counters;
}

static void entry_free(gpointer data)
{
    launch_free(((Entry *)data)->launch);
    g_clear_pointer(&((Entry *)data)->cold, cold_files_free);
    g_clear_pointer(&((Entry *)data)->probe, probe_free);
    g_free(data);
}

static gboolean take_probed(Rounds *rounds, Entry *entry, gboolean keep, LaunchReply *reply,
                            GError **error)
{
    if (!sampler_take(&rounds->sampler, entry->launch, NULL, reply, error))
        return FALSE;
    g_autoptr(Trace) trace = probe_collect(entry->probe, reply, error);
    if (trace && keep)
        profile_add_trace(entry->arm, trace, reply_wall_ns(reply));
    return trace != NULL;
}

static gboolean take_plain(Rounds *rounds, Entry *entry, gboolean keep, LaunchReply *reply,
                           GError **error)
{
    gboolean cold = entry->cold && keep;
    if (cold)
        cold_files_evict(entry->cold);
    if (!sampler_take(&rounds->sampler, entry->launch, keep ? entry->arm : NULL, reply, error))
        return FALSE;
    if (keep && rounds->settings->probed)
        profile_add_plain(entry->arm, reply_wall_ns(reply));
    return !cold || cold_confirm_sample(entry->arm, reply, error);
}

static gboolean take(Rounds *rounds, Entry *entry, gboolean keep, LaunchReply *reply)
{
    g_autoptr(GError) error = NULL;
    if (entry->arm->status != ARM_OK || interrupt_signal())
        return FALSE;
    if ((entry->probe ? take_probed : take_plain)(rounds, entry, keep, reply, &error))
        return TRUE;
    g_prefix_error(&error, "the program ");
    if (!interrupt_signal())
        arm_set_aside(entry->arm, ARM_FAILED, error->message);
    return FALSE;
}

/* Runs unpinned, and returns an arm that used several cores at once, if one did. The arms of
 * the matrix have just run for their proofs, so one for each python will do. */
static const Arm *warm_up(Rounds *rounds, Group *group)
{
    const Arm *parallel = NULL;
    const char *warm_python = NULL;
    FOR_EACH (Entry, entry, group->entries) {
        LaunchReply reply;
        if ((warm_python && g_strcmp0(warm_python, entry->arm->python) == 0) ||
            !take(rounds, entry, FALSE, &reply))
            continue;
        warm_python = entry->arm->python;
        if ((double)reply_cpu_ns(&reply) > 1.1 * (double)reply_wall_ns(&reply) + 1e6)
            parallel = entry->arm;
    }
    return parallel;
}

static void shuffle_and_pad(Rounds *rounds, GPtrArray *entries)
{
    for (gint32 i = (gint32)entries->len - 1; i > 0; i--) {
        gint32 other = g_rand_int_range(rounds->random, 0, i + 1);
        gpointer swapped = entries->pdata[i];
        entries->pdata[i] = entries->pdata[other];
        entries->pdata[other] = swapped;
    }
    /* The environment's size moves the stack, and with it the time: vary it, alike for all. */
    g_autofree char *padding = g_strnfill(g_rand_int_range(rounds->random, 0, MAX_PADDING), 'x');
    FOR_EACH (Entry, entry, entries)
        launch_set(entry->launch, "STARTBENCH_PADDING", padding);
}

static void run_round(Rounds *rounds, Group *group)
{
    gint64 wall_ns = 0, idle_ns = 0;
    shuffle_and_pad(rounds, group->entries);
    FOR_EACH (Entry, entry, group->entries) {
        LaunchReply reply;
        if (take(rounds, entry, TRUE, &reply)) {
            wall_ns += reply_wall_ns(&reply);
            idle_ns += reply_wall_ns(&reply) - reply_cpu_ns(&reply);
        }
    }
    /* Unusual waiting means that another process wants this CPU: leave it to that one. */
    if (rounds->pinning.current != CPU_NONE && idle_ns - group->least_idle_ns > wall_ns / 10)
        pinning_advance(&rounds->pinning, launcher_pid(rounds->sampler.launcher));
    group->least_idle_ns = group->done ? MIN(group->least_idle_ns, idle_ns) : idle_ns;
    group->done += !interrupt_signal();
}

static gboolean can_go_on(const Group *group)
{
    guint working = 0;
    FOR_EACH (const Entry, entry, group->entries)
        working += entry->arm->status == ARM_OK && !entry->probe;
    /* Commands are all compared with the first, and a gate needs every one of them. */
    const Arm *first = group->result->arms->pdata[0];
    gboolean enough = group->scenario
                          ? working > 0
                          : first->status == ARM_OK && working >= MIN(2, group->result->arms->len);
    return enough && !interrupt_signal() && group->done < MAX_ROUNDS;
}

static double share_used(const RoundsSettings *settings, const Group *group, double elapsed_s)
{
    /* Counting the next round in keeps within the budget. */
    double next_s = elapsed_s + elapsed_s / MAX(group->done, 1);
    double of_time = settings->budget_s > 0 ? next_s / MAX(group->budget_s, 1e-9) : 0;
    if (settings->min_rounds)
        of_time = MIN(of_time, MAX((double)group->done / settings->min_rounds,
                                   elapsed_s / MIN_ROUNDS_PATIENCE_S));
    return MAX(of_time, settings->rounds ? (double)group->done / settings->rounds : 0);
}

static StopReason sample(Rounds *rounds, Group *group)
{
    const RoundsSettings *settings = rounds->settings;
    g_autoptr(GTimer) timer = g_timer_new();
    for (guint next_look = 1; can_go_on(group);) {
        run_round(rounds, group);
        double share = share_used(settings, group, g_timer_elapsed(timer, NULL));
        if (settings->progress)
            settings->progress(group->scenario, group->done, share);
        if (!settings->rounds && group->done >= next_look && !interrupt_signal()) {
            if (settings->is_settled(group->result, group->scenario))
                return STOP_SETTLED;
            /* A look costs time in proportion to the rounds, so long runs look less often. */
            next_look = group->done + 1 + group->done / 100;
        }
        if (share >= 1)
            return group->done == settings->rounds ? STOP_ROUNDS : STOP_BUDGET;
    }
    return interrupt_signal()          ? STOP_INTERRUPT
           : group->done == MAX_ROUNDS ? STOP_ROUNDS
                                       : STOP_FAILURE;
}

static void keep_finished_rounds(Group *group)
{
    FOR_EACH (Entry, entry, group->entries) {
        FOR_EACH (Series, series, entry->arm->series)
            g_array_set_size(series->values, MIN(series->values->len, group->done));
        if (entry->arm->status == ARM_OK && !group->done)
            arm_set_aside(entry->arm, ARM_SKIPPED,
                          interrupt_signal() ? "interrupted before its first round"
                                             : "what it is compared with failed");
    }
}

static void add_entry(GPtrArray *entries, Result *result, Arm *arm, gboolean probed)
{
    g_autoptr(GError) error = NULL;
    Entry entry = {arm, launch_of_arm(arm, &error)};
    if (entry.launch && probed && (entry.probe = probe_new(FALSE, &error)))
        probe_attach(entry.probe, entry.launch);
    else if (!error && arm->cold_files)
        entry.cold = cold_files_take(result, arm, &error);
    if (error) {
        arm_set_aside(arm, ARM_FAILED, error->message);
        launch_free(entry.launch);
    } else {
        g_ptr_array_add(entries, g_memdup2(&entry, sizeof entry));
    }
}

static GPtrArray *entries_of(Result *result, const char *scenario, gboolean probed)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func(entry_free);
    FOR_EACH (Arm, arm, result->arms)
        for (int with_probe = 0; with_probe <= probed; with_probe++)
            if (arm->status == ARM_OK && g_strcmp0(arm->scenario, scenario) == 0)
                add_entry(entries, result, arm, with_probe);
    return entries;
}

static void run_group(Rounds *rounds, Result *result, const char *scenario, double budget_s)
{
    g_autoptr(GPtrArray) entries = entries_of(result, scenario, rounds->settings->probed);
    Group group = {result, scenario, entries, budget_s};
    GPid launcher = launcher_pid(rounds->sampler.launcher);
    const Arm *parallel = warm_up(rounds, &group);
    if (parallel && rounds->settings->cpu == CPU_AUTO)
        result_add_finding(result, FINDING_UNPINNED, parallel->name);
    else
        pinning_advance(&rounds->pinning, launcher);
    StopReason stopped = sample(rounds, &group);
    result_set_sampling(result, scenario, rounds->pinning.current != CPU_NONE, stopped);
    pinning_release(&rounds->pinning, launcher_pid(rounds->sampler.launcher));
    keep_finished_rounds(&group);
}

void rounds_run(Rounds *rounds, Result *result)
{
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new();
    FOR_EACH (Arm, arm, result->arms)
        if (arm->status == ARM_OK &&
            (!scenarios->len || g_strcmp0(scenarios->pdata[scenarios->len - 1], arm->scenario)))
            g_ptr_array_add(scenarios, arm->scenario);

    g_autoptr(GTimer) timer = g_timer_new();
    for (guint i = 0; i < scenarios->len; i++) {
        double left_s = rounds->settings->budget_s - g_timer_elapsed(timer, NULL);
        run_group(rounds, result, scenarios->pdata[i], left_s / (scenarios->len - i));
    }
    counters_describe(rounds->sampler.counters, result);
    result->seed = rounds->settings->seed;
    result->complete = !interrupt_signal();
}
