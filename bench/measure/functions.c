#include "functions.h"

#include "groups.h"
#include "interrupt.h"
#include "perf.h"

enum {
    ROUNDS = 32,
    LEAST_ROUNDS = 20, /* for the intervals of all groups to hold together */
    /* One start yields too few samples for a median, so a round lasts about this long a side. */
    ROUND_NS = 60000000,
    MOST_STARTS = 8,
    LEAST_PERIOD_NS = 100000,
    MOST_SAMPLES_A_START = 1000,
};

typedef struct {
    gint64 start_ns, end_ns;
    guint arm, round;
} Start;

typedef struct {
    GArray *starts;
    guint next; /* the first start that has not ended by the current sample */
    guint rounds, starts_a_round;
    gint64 period_ns;
    /* The groups of their profiles hold counts of samples, until `store` makes times of them. */
    GPtrArray *arms;
    GHashTable *group_of; /* by "function file" */
} Tally;

static void count_sample(gint64 ns, const char *symbol, const char *file, void *data)
{
    Tally *tally = data;
    const Start *starts = (const Start *)(void *)tally->starts->data;
    while (tally->next < tally->starts->len && starts[tally->next].end_ns < ns)
        tally->next++;
    if (tally->next == tally->starts->len || ns < starts[tally->next].start_ns)
        return;
    const Start *start = &starts[tally->next];
    g_autofree char *function = function_plain_name(symbol);
    g_autofree char *key = g_strconcat(function, " ", file, NULL);
    const char *group = g_hash_table_lookup(tally->group_of, key);
    if (!group)
        g_hash_table_insert(tally->group_of, g_steal_pointer(&key),
                            (char *)(group = function_group(function, file)));

    ProfilePart *part = profile_group(arm_profile(tally->arms->pdata[start->arm]), group);
    g_array_set_size(part->ns, tally->rounds);
    times_add(part->ns, start->round, 1);
    profile_function(part, function)->mean_ns++;
}

static gboolean run_round(const Result *result, Launcher *launcher, double timeout_s, Tally *tally,
                          GError **error)
{
    guint arms = result->arms->len;
    for (guint i = 0; i < tally->starts_a_round * arms; i++) {
        guint arm = (i + i / arms + tally->rounds) % arms;
        g_autoptr(Launch) launch = launch_of_arm(result->arms->pdata[arm], error);
        LaunchReply reply;
        if (!launch || !launcher_run(launcher, launch, timeout_s, &reply, error))
            return FALSE;
        Start start = {reply.start_ns, reply.end_ns, arm, tally->rounds};
        g_array_append_val(tally->starts, start);
    }
    tally->rounds++;
    return TRUE;
}

static void scale_group(const Tally *tally, ProfilePart *group)
{
    for (guint round = 0; round < group->ns->len; round++) {
        gint64 *count = &g_array_index(group->ns, gint64, round);
        *count = *count * tally->period_ns / tally->starts_a_round;
    }
    gint64 starts = (gint64)tally->starts_a_round * tally->rounds;
    FOR_EACH (ProfileFunction, function, group->functions->items)
        function->mean_ns = function->mean_ns * tally->period_ns / starts;
}

/* Turns counts into nanoseconds of one start. */
static void store(const Tally *tally, guint index, Arm *arm)
{
    Profile *profile = arm_profile(arm);
    FOR_EACH (ProfilePart, group, profile->groups->items)
        scale_group(tally, group);
    for (guint i = 0; i < tally->starts->len; i++) {
        const Start *start = &g_array_index(tally->starts, Start, i);
        gint64 share_ns = (start->end_ns - start->start_ns) / tally->starts_a_round;
        if (start->arm == index)
            times_add(profile->sampled_ns, start->round, share_ns);
    }
    ProfilePart *rest = profile_group(profile, "waiting, or not sampled");
    for (guint round = 0; round < tally->rounds; round++) {
        gint64 rest_ns = times_at(profile->sampled_ns, round);
        FOR_EACH (const ProfilePart, group, profile->groups->items)
            rest_ns -= times_at(group->ns, round);
        times_add(rest->ns, round, rest_ns);
    }
}

static gboolean sample(const Result *result, const RoundsSettings *settings, const char *file,
                       Tally *tally, GError **error)
{
    Pinning pinning;
    g_autoptr(Launcher) launcher = launcher_new(STREAMS_QUIET, error);
    g_autoptr(Perf) perf =
        launcher ? perf_attach(launcher_pid(launcher), tally->period_ns, file, error) : NULL;
    if (!perf || !pinning_init(&pinning, settings->cpu, error))
        return FALSE;
    const Sampling *sampling = result_sampling(result, NULL);
    if (sampling && sampling->pinned)
        pinning_advance(&pinning, launcher_pid(launcher));
    g_autoptr(GTimer) timer = g_timer_new();
    gboolean ran = TRUE;
    guint wanted = settings->rounds ? settings->rounds : ROUNDS;
    double patience_s = settings->budget_s > 0 ? settings->budget_s : G_MAXINT;
    while (ran && tally->rounds < wanted &&
           (tally->rounds < LEAST_ROUNDS || g_timer_elapsed(timer, NULL) < patience_s)) {
        ran = run_round(result, launcher, settings->timeout_s, tally, error) &&
              (!interrupt_signal() || FAIL(error, "was interrupted"));
        settings->progress("under perf", tally->rounds, (double)tally->rounds / wanted);
    }
    pinning_release(&pinning, launcher_pid(launcher));
    if (!ran)
        g_prefix_error(error, "under perf, the program ");
    return ran && perf_finish(perf, count_sample, tally, error);
}

gboolean functions_measure(Result *result, const RoundsSettings *settings, gint64 wall_ns,
                           const char *file, GError **error)
{
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(Start));
    g_autoptr(GHashTable) group_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Tally tally = {
        .starts = starts,
        .starts_a_round = CLAMP(ROUND_NS / wall_ns, 1, MOST_STARTS),
        .period_ns = MAX(LEAST_PERIOD_NS, wall_ns / MOST_SAMPLES_A_START),
        .arms = result->arms,
        .group_of = group_of,
    };
    if (!sample(result, settings, file, &tally, error))
        return FALSE;
    if (!g_hash_table_size(group_of))
        return FAIL(error, "perf recorded no samples");
    for (guint i = 0; i < result->arms->len; i++)
        store(&tally, i, result->arms->pdata[i]);
    return TRUE;
}
