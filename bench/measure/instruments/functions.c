#include "functions.h"

#include "groups.h"
#include "perf.h"

enum {
    ROUND_NS = 60000000, /* about how long each arm runs in a round */
    MOST_STARTS = 8,
    LEAST_PERIOD_NS = 100000,
    MOST_SAMPLES_A_START = 1000,
};

typedef struct {
    Arm *arm;
    guint round;
    gint64 start_ns, end_ns;
    gint64 cpu_ns;
} Start;

struct Functions {
    Perf *perf;
    gint64 period_ns;
    guint starts_a_round;
    GArray *starts; /* in order of time */

    /* While perf's samples are counted. The groups of the arms' profiles hold counts until `store`
     * makes times of them. */
    guint rounds;
    guint next;           /* the first start that has not ended by the current sample */
    GHashTable *group_of; /* by "function file" */
};

Functions *functions_new(Launcher *launcher, gint64 wall_ns, const char *file, GError **error)
{
    gint64 period_ns = MAX(LEAST_PERIOD_NS, wall_ns / MOST_SAMPLES_A_START);
    Perf *perf = perf_attach(launcher_pid(launcher), period_ns, file, error);
    if (!perf)
        return nullptr;
    Functions *functions = g_new(Functions, 1);
    *functions = (Functions){
        .perf = perf,
        .period_ns = period_ns,
        .starts_a_round = CLAMP(ROUND_NS / wall_ns, 1, MOST_STARTS),
        .starts = g_array_new(FALSE, FALSE, sizeof(Start)),
        .group_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
    };
    return functions;
}

void functions_free(Functions *functions)
{
    perf_free(functions->perf);
    g_array_unref(functions->starts);
    g_hash_table_unref(functions->group_of);
    g_free(functions);
}

guint functions_starts_a_round(const Functions *functions)
{
    return functions->starts_a_round;
}

typedef struct {
    Functions *functions;
    Arm *arm;
} Credit;

static gboolean record(void *state, const Sample *sample, GError **error)
{
    const Credit *credit = state;
    Start start = {
        .arm = credit->arm,
        .round = sample->round,
        .start_ns = sample->reply.start_ns,
        .end_ns = sample->reply.end_ns,
        .cpu_ns = reply_user_ns(&sample->reply) + reply_system_ns(&sample->reply),
    };
    g_array_append_val(credit->functions->starts, start);
    return TRUE;
}

Instrument instrument_functions(Functions *functions, Arm *arm)
{
    Credit credit = {.functions = functions, .arm = arm};
    return (Instrument){
        .state = g_memdup2(&credit, sizeof credit), .record = record, .free = g_free};
}

static void count_sample(gint64 ns, const char *symbol, const char *file, void *data)
{
    Functions *functions = data;
    const Start *starts = (const Start *)(void *)functions->starts->data;
    while (functions->next < functions->starts->len && starts[functions->next].end_ns < ns)
        functions->next++;
    if (functions->next == functions->starts->len || ns < starts[functions->next].start_ns)
        return;
    const Start *start = &starts[functions->next];
    g_autofree char *function = function_plain_name(symbol);
    g_autofree char *key = g_strconcat(function, " ", file, nullptr);
    const char *group = g_hash_table_lookup(functions->group_of, key);
    if (!group) {
        group = function_group(function, file);
        g_hash_table_insert(functions->group_of, g_steal_pointer(&key), (char *)group);
    }
    ProfilePart *part = profile_group(arm_profile(start->arm), group);
    g_array_set_size(part->ns, functions->rounds);
    times_add(part->ns, start->round, 1);
    profile_function(part, function)->mean_ns++;
}

static void scale_group(const Functions *functions, ProfilePart *group)
{
    for (guint round = 0; round < group->ns->len; round++) {
        gint64 *count = &g_array_index(group->ns, gint64, round);
        *count = *count * functions->period_ns / functions->starts_a_round;
    }
    gint64 starts = MAX((gint64)functions->starts_a_round * functions->rounds, 1);
    FOR_EACH (ProfileFunction, function, group->functions->items)
        function->mean_ns = function->mean_ns * functions->period_ns / starts;
}

/* Where perf may not sample the kernel, its time is what the samples leave of the processor time.
 * The kernel's own split into user and system time is by ticks, and too coarse for one start. */
static void add_unsampled_kernel(const Functions *functions, Profile *profile)
{
    g_autoptr(GArray) times = times_new();
    for (guint i = 0; i < functions->starts->len; i++) {
        const Start *start = &g_array_index(functions->starts, Start, i);
        if (start->arm->profile == profile)
            times_add(times, start->round, start->cpu_ns / functions->starts_a_round);
    }
    FOR_EACH (const ProfilePart, group, profile->groups->items)
        for (guint round = 0; round < functions->rounds; round++)
            times_add(times, round, -times_at(group->ns, round));
    times_add_all(profile_group(profile, KERNEL_GROUP)->ns, times);
}

/* Turns counts into nanoseconds of one start. */
static void store(const Functions *functions, Profile *profile)
{
    FOR_EACH (ProfilePart, group, profile->groups->items)
        scale_group(functions, group);
    if (!named_list_find(profile->groups, KERNEL_GROUP))
        add_unsampled_kernel(functions, profile);
    ProfilePart *rest = profile_group(profile, "waiting, or not sampled");
    for (guint round = 0; round < functions->rounds; round++) {
        gint64 rest_ns = times_at(profile->sampled_ns, round);
        FOR_EACH (const ProfilePart, group, profile->groups->items)
            rest_ns -= times_at(group->ns, round);
        times_add(rest->ns, round, rest_ns);
    }
}

gboolean functions_finish(Functions *functions, guint rounds, GError **error)
{
    functions->rounds = rounds;
    if (!perf_finish(functions->perf, count_sample, functions, error))
        return FALSE;
    if (!g_hash_table_size(functions->group_of))
        return FAIL(error, "perf recorded no samples");
    g_autoptr(GPtrArray) profiles = g_ptr_array_new();
    for (guint i = 0; i < functions->starts->len; i++) {
        const Start *start = &g_array_index(functions->starts, Start, i);
        Profile *profile = arm_profile(start->arm);
        gint64 share_ns = (start->end_ns - start->start_ns) / functions->starts_a_round;
        times_add(profile->sampled_ns, start->round, share_ns);
        if (!g_ptr_array_find(profiles, profile, nullptr))
            g_ptr_array_add(profiles, profile);
    }
    FOR_EACH (Profile, profile, profiles)
        store(functions, profile);
    return TRUE;
}
