#include "why.h"

#include "../../drivers/activity_names.h"
#include "../stats/verdict.h"
#include "stopping.h"

#include <math.h>

/* Of one command's start: a line that takes less is left with its module. */
constexpr double LEAST_LINE_SHARE = 0.01;
/* Of a cause: how near a saving must be to it in size, for the two to be the same work. */
constexpr double MOVED_WITHIN = 0.15;

enum {
    MOST_MOVED = 8
};

static const Profile *profile_of(const Why *why, int side)
{
    static const Profile none;
    return side < why->sides ? why->arm[side]->profile : &none;
}

static const Account *account_of(const Why *why, int side)
{
    static const Account none;
    return side < why->sides ? why->account[side] : &none;
}

static const NamedList *entries_of(const Profile *profile, PartKind kind)
{
    if (kind == PART_PHASE)
        return profile->phases;
    return kind == PART_MODULE ? profile->modules : profile->groups;
}

static gboolean has_sites(const Why *why)
{
    return named_list_length(why->arm[0]->profile->sites) > 0;
}

/* The answer has half of the error rate, and the kinds share the rest. A search for growth is to
 * explain a verdict that stands already, and there each has all of it. */
static Test test_for(const Why *why, PartKind kind, gsize rounds)
{
    Test test = {.sides = why->sides, .rounds = rounds, .scale = 1, .alpha = DEFAULT_ALPHA};
    test.seeks_growth = why->seeks_growth;
    if (why->seeks_growth)
        return test;
    if (!has_sites(why))
        test.alpha /= PART_KINDS - PART_PHASE;
    else
        test.alpha /= kind == PART_KINDS ? 2 : 2 * PART_KINDS;
    return test;
}

static void break_down(Why *why, PartKind kind, const Test *test)
{
    Breakdown *by = &why->by[kind];
    if (kind < PART_PHASE)
        breakdown_add_shares(by, kind, account_of(why, 0)->shares, account_of(why, 1)->shares);
    else
        breakdown_add_entries(by, kind, entries_of(profile_of(why, 0), kind),
                              entries_of(profile_of(why, 1), kind));
    breakdown_estimate(by, test, why->whole.amount.value);
}

static void break_down_functions(Why *why)
{
    const GArray *first = why->arm[0]->profile->sampled_ns;
    const GArray *second = profile_of(why, 1)->sampled_ns;
    gsize rounds = second ? MIN(first->len, second->len) : first->len;
    if (!rounds)
        return;
    Part sampled = part_of_times(first, second, why->sides, rounds);
    double plain_ns = why->whole.ns[0] + why->whole.ns[1];
    Test test = test_for(why, PART_FUNCTION, rounds);
    test.scale = why->function_scale = plain_ns / MAX(sampled.ns[0] + sampled.ns[1], 1);
    break_down(why, PART_FUNCTION, &test);
}

/* It says more about a phase, and names no causes of its own. */
static void break_down_exit(Why *why, gsize rounds)
{
    why->exit = breakdown_new();
    breakdown_add_shares(&why->exit, PART_KINDS, account_of(why, 0)->exit,
                         account_of(why, 1)->exit);
    Test test = test_for(why, PART_PHASE, rounds);
    breakdown_estimate(&why->exit, &test, 0);
    breakdown_rank(&why->exit);
}

static const char *key_of(const Part *part)
{
    const Share *share = part->share[0] ? part->share[0] : part->share[1];
    return share && part->kind < PART_PHASE && part->kind != PART_ACTIVITY ? share->key
                                                                           : part->name;
}

/* What the answer names is a cause in the list of its kind too. */
static void confirm_kinds(Why *why)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (Part, part, why->answer.parts)
        if (part->significant)
            g_hash_table_insert(named, (char *)key_of(part), part);
    for (PartKind kind = 0; kind < PART_KINDS; kind++) {
        FOR_EACH (Part, part, why->by[kind].parts) {
            const Part *cause = g_hash_table_lookup(named, key_of(part));
            if (cause && cause->kind == kind && cause->amount.value * part->amount.value > 0)
                part->significant = TRUE;
        }
    }
}

static gboolean is_garbage(const Part *part)
{
    return part->kind == PART_ACTIVITY && activity_by_name(part->name) == ACTIVITY_GARBAGE;
}

/* The collections before exit and at exit are tested apart, but are one cause if both, or their
 * sum, stand out. */
static void join_garbage(Why *why)
{
    Part *halves[2] = {nullptr, nullptr};
    FOR_EACH (Part, part, why->answer.parts)
        if (is_garbage(part))
            halves[halves[0] ? 1 : 0] = part;
    FOR_EACH (const Part, sum, why->by[PART_ACTIVITY].parts) {
        if (!halves[1] || !is_garbage(sum))
            continue;
        if (!sum->significant && !(halves[0]->significant && halves[1]->significant))
            continue;
        *halves[0] = *sum;
        halves[0]->significant = TRUE;
        g_ptr_array_remove(why->answer.parts, halves[1]);
        return;
    }
}

/* Halfway to the end of its interval, since a noisy part that stands out has often been lucky. */
static double cautious_size(const Part *part)
{
    Estimate amount = part->amount;
    double bound = amount.value > 0 ? MAX(amount.low, 0) : MIN(amount.high, 0);
    return fabs(amount.value + bound) / 2;
}

static int surest_first(gconstpointer a, gconstpointer b)
{
    double left = cautious_size(*(Part *const *)a), right = cautious_size(*(Part *const *)b);
    return (left < right) - (left > right);
}

static gboolean cancel_out(const Part *grown, const Part *shrunk)
{
    return grown->amount.value > 0 && (shrunk->amount.high < 0 || !shrunk->times[1]) &&
           fabs(grown->amount.value + shrunk->amount.value) < MOVED_WITHIN * grown->amount.value;
}

/* Work that has only moved shows as a cause and a saving of one size. They come after the first
 * cause that is larger than what they leave. */
static void demote_moved_work(Breakdown *answer)
{
    g_autoptr(GHashTable) moved = g_hash_table_new(nullptr, nullptr);
    double left_ns = 0;
    for (guint i = 0; i < MIN(answer->ranked->len, MOST_MOVED); i++) {
        Part *grown = answer->ranked->pdata[i];
        FOR_EACH (Part, shrunk, answer->parts) {
            if (g_hash_table_contains(moved, grown) || g_hash_table_contains(moved, shrunk) ||
                !cancel_out(grown, shrunk))
                continue;
            g_hash_table_add(moved, grown);
            g_hash_table_add(moved, shrunk);
            left_ns = MAX(left_ns, fabs(grown->amount.value + shrunk->amount.value));
        }
    }
    for (guint i = 0; i < answer->ranked->len; i++) {
        const Part *part = answer->ranked->pdata[i];
        if (g_hash_table_contains(moved, part))
            continue;
        double size_ns = fabs(part->amount.value);
        if (i && size_ns > left_ns &&
            size_ns > MOVED_WITHIN * fabs(((Part *)answer->ranked->pdata[0])->amount.value))
            g_ptr_array_insert(answer->ranked, 0, g_ptr_array_steal_index(answer->ranked, i));
        return;
    }
}

static void find_answer(Why *why, gsize rounds)
{
    double least_line_ns = why->sides == 1 ? LEAST_LINE_SHARE * why->whole.ns[0] : 0;
    g_autoptr(GHashTable) matters = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Part, line, why->by[PART_LINE].parts)
        if (line->significant && fabs(line->amount.value) >= least_line_ns)
            g_hash_table_add(matters, (char *)key_of(line));
    FOR_EACH (const Part, distribution, why->by[PART_DISTRIBUTION].parts)
        if (distribution->significant)
            g_hash_table_add(matters, (char *)key_of(distribution));
    for (int side = 0; side < why->sides; side++)
        account_answer(why->account[side], matters);
    breakdown_add_shares(&why->answer, PART_KINDS, account_of(why, 0)->answer,
                         account_of(why, 1)->answer);
    Test test = test_for(why, PART_KINDS, rounds);
    breakdown_estimate(&why->answer, &test, why->whole.amount.value);
    join_garbage(why);
    if (has_sites(why))
        confirm_kinds(why);
    breakdown_rank(&why->answer);
    if (why->sides == 1)
        return;
    g_ptr_array_sort(why->answer.ranked, surest_first);
    demote_moved_work(&why->answer);
}

static Estimate probe_cost(const Arm *arm, gsize count)
{
    g_autofree double *plain = times_as_doubles(arm->profile->plain_ns, 1, count);
    g_autofree double *ratios = times_as_doubles(arm->profile->probed_ns, 1, count);
    for (gsize i = 0; i < count; i++)
        ratios[i] /= MAX(plain[i], 1);
    return estimate_median(ratios, count, DEFAULT_ALPHA);
}

/* A gate has its totals already, and takes no more rounds without the probe. */
static const GArray *totals_of(const Profile *profile)
{
    return profile->plain_ns && profile->plain_ns->len ? profile->plain_ns : profile->probed_ns;
}

/* Sets the arms and the whole, and returns the count of rounds that all of them finished. */
static gsize begin(Why *why, const Result *result)
{
    if (!result->arms->len || result->arms->len > 2 || result_is_matrix(result))
        return 0;
    gsize count = MAX_ROUNDS;
    FOR_EACH (const Arm, arm, result->arms) {
        if (arm->status != ARM_OK || !arm->profile)
            return 0;
        if (!arm->profile->plain_ns->len && !result->one_sided)
            return 0;
        why->arm[why->sides++] = arm;
        count = MIN(count, totals_of(arm->profile)->len);
        count = MIN(count, arm->profile->probed_ns->len);
    }
    if (count)
        why->whole = part_of_times(totals_of(profile_of(why, 0)), totals_of(profile_of(why, 1)),
                                   why->sides, count);
    why->seeks_growth = result->one_sided && why->sides == 2;
    return count;
}

Why *why_new(const Result *result)
{
    Why why = {};
    gsize rounds = begin(&why, result);
    if (!rounds || why.whole.ns[0] <= 0)
        return nullptr;
    for (int side = 0; side < why.sides; side++) {
        const Profile *other = why.sides == 2 ? why.arm[1 - side]->profile : nullptr;
        why.account[side] = account_new(why.arm[side]->profile, other, side == 1);
        if (why.arm[side]->profile->plain_ns->len)
            why.probe_cost[side] = probe_cost(why.arm[side], rounds);
    }
    why.answer = breakdown_new();
    for (PartKind kind = 0; kind < PART_KINDS; kind++) {
        why.by[kind] = breakdown_new();
        Test test = test_for(&why, kind, rounds);
        if (kind != PART_FUNCTION)
            break_down(&why, kind, &test);
    }
    break_down_functions(&why);
    break_down_exit(&why, rounds);
    why.outside_modules = part_of_times(account_of(&why, 0)->outside_ns,
                                        account_of(&why, 1)->outside_ns, why.sides, rounds);
    why.by[PART_MODULE].remainder_ns -= why.outside_modules.amount.value;
    find_answer(&why, rounds);
    for (PartKind kind = 0; kind < PART_KINDS; kind++)
        breakdown_rank(&why.by[kind]);
    return g_memdup2(&why, sizeof why);
}

void why_free(Why *why)
{
    for (PartKind kind = 0; kind < PART_KINDS; kind++)
        breakdown_clear(&why->by[kind]);
    breakdown_clear(&why->answer);
    breakdown_clear(&why->exit);
    for (int side = 0; side < why->sides; side++)
        account_free(why->account[side]);
    g_free(why);
}

gboolean why_has_enough_rounds(const Why *why)
{
    FOR_EACH (const Part, part, why->answer.parts)
        if (estimate_is_bounded(part->amount))
            return TRUE;
    return FALSE;
}

gboolean why_is_precise(const Result *result, const char *scenario)
{
    Why why = {};
    if (begin(&why, result) < ROUNDS_FOR_EVEN_SHARES)
        return FALSE;
    Estimate amount = why.whole.amount;
    double half_width = (amount.high - amount.low) / 2;
    if (why.sides == 1 || !why.whole.significant)
        return half_width <= PRECISION * why.whole.ns[0] / why.sides;
    return half_width <= fabs(amount.value) / 10;
}

gboolean why_is_settled(const Result *result, const char *scenario)
{
    Why why = {};
    gsize rounds = begin(&why, result);
    if (MAX(why.whole.ns[0], why.whole.ns[1]) < SHORT_START_NS)
        return why_is_precise(result, scenario);
    return rounds >= (why.sides == 1 ? ROUNDS_FOR_ONE_COMMAND : ROUNDS_FOR_TWO_COMMANDS);
}

/* A small cause, such as one new module, is certain sooner than a large one that is noisy. */
gboolean why_has_found_cause(const Result *result, const char *scenario)
{
    g_autoptr(Why) why = why_new(result);
    if (!why || !why->answer.ranked->len)
        return FALSE;
    const Part *first = why->answer.ranked->pdata[0];
    FOR_EACH (const Part, part, why->answer.parts)
        if (!part->significant && part->amount.value > first->amount.value)
            return FALSE;
    return TRUE;
}
