#include "functions.h"

#include "groups.h"
#include "interrupt.h"
#include "perf.h"
#include "profile.h"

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
    /* Per arm: {group: {function: count}} and {group: [count of each round]}. */
    json_t *functions, *groups;
    GHashTable *group_of; /* by "function file" */
} Tally;

static void increment(json_t *number)
{
    json_integer_set(number, json_integer_value(number) + 1);
}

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

    json_t *groups = json_array_get(tally->groups, start->arm);
    json_t *functions = profile_section(json_array_get(tally->functions, start->arm), group);
    if (!json_object_get(groups, group))
        profile_set(groups, group, tally->rounds - 1, 0);
    if (!json_object_get(functions, function))
        json_object_set_new(functions, function, json_integer(0));
    increment(json_array_get(json_object_get(groups, group), start->round));
    increment(json_object_get(functions, function));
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

static void scale(json_t *count, gint64 period_ns, gint64 starts)
{
    json_integer_set(count, json_integer_value(count) * period_ns / MAX(starts, 1));
}

/* Turns counts into nanoseconds of one start. */
static void store(const Tally *tally, guint index, Arm *arm)
{
    json_t *stored = profile_section(profile_section(arm->facts, "profile"), "functions");
    json_t *groups = json_array_get(tally->groups, index), *each, *count;
    json_t *functions = json_array_get(tally->functions, index);
    g_autoptr(json_t) rest = json_object();
    const char *group, *function;
    guint each_round = tally->starts->len / MAX(tally->rounds, 1);
    for (guint round = 0; round < tally->rounds; round++) {
        gint64 wall_ns = 0;
        for (guint i = round * each_round; i < (round + 1) * each_round; i++) {
            const Start *start = &g_array_index(tally->starts, Start, i);
            if (start->arm == index)
                wall_ns += (start->end_ns - start->start_ns) / tally->starts_a_round;
        }
        profile_set(stored, "wall_ns", round, wall_ns);
        json_object_foreach (groups, group, each) {
            scale(json_array_get(each, round), tally->period_ns, tally->starts_a_round);
            wall_ns -= json_integer_value(json_array_get(each, round));
        }
        profile_set(rest, "waiting, or not sampled", round, wall_ns);
    }
    json_object_update(groups, rest);
    json_object_foreach (functions, group, each)
        json_object_foreach (each, function, count)
            scale(count, tally->period_ns, (gint64)tally->starts_a_round * tally->rounds);
    json_object_set(stored, "groups", groups);
    json_object_set(stored, "mean_ns", functions);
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
    const json_t *sampling =
        json_object_get(json_object_get(result->facts, "sampling"), "commands");
    if (json_is_true(json_object_get(sampling, "pinned")))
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
    g_autoptr(json_t) functions = json_array(), groups = json_array();
    g_autoptr(GHashTable) group_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Tally tally = {starts,
                   0,
                   0,
                   CLAMP(ROUND_NS / wall_ns, 1, MOST_STARTS),
                   MAX(LEAST_PERIOD_NS, wall_ns / MOST_SAMPLES_A_START),
                   functions,
                   groups,
                   group_of};
    for (guint i = 0; i < result->arms->len; i++) {
        json_array_append_new(functions, json_object());
        json_array_append_new(groups, json_object());
    }
    if (!sample(result, settings, file, &tally, error))
        return FALSE;
    if (!g_hash_table_size(group_of))
        return FAIL(error, "perf recorded no samples");
    for (guint i = 0; i < result->arms->len; i++)
        store(&tally, i, result->arms->pdata[i]);
    return TRUE;
}
