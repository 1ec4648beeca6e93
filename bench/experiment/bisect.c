#include "bisect.h"

#include "../analysis/check.h"
#include "../launcher/interrupt.h"
#include "../subject/revision/ancestry.h"
#include "../subject/revision/git.h"
#include "bisect/pairs.h"
#include "bisect/search.h"
#include "bisect/suspects.h"

#include <math.h>

/* As shares of the limit: what a range must add to be searched; what a step must surely add, to be
 * no accident of where code lies in memory; and what it must seem to add, to be named. */
constexpr double SEARCHED_SHARE = 0.75;
constexpr double PROVEN_SHARE = 0.25;
constexpr double NAMED_SHARE = 0.5;

enum {
    /* Each is a gate, with an error rate of 0.1%. */
    MOST_CONFIRMATIONS = 50,
    MOST_NESTED_MERGES = 4,
};

typedef struct {
    const char *top;
    Pairs *pairs;
    Bisection *bisection;
    double limit;
    double budget_s; /* or 0 */
    void (*announce)(const char *step);
    guint confirmations;
} Bisector;

/* The search along the main path, or along a branch that was merged into it. */
typedef struct {
    Bisector *bisector;
    const GPtrArray *commits;
    const char *merge; /* on the main path, or nullptr */
    guint depth;
} Walk;

static Searched search_commits(Walk *walk, const Result *ends);

static double part_of_limit(const Bisector *bisector, double share)
{
    return 1 + fabs(bisector->limit - 1) * share;
}

static gboolean must_stop(const Bisector *bisector)
{
    return interrupt_signal() ||
           (bisector->budget_s > 0 && pairs_seconds_on_new(bisector->pairs) > bisector->budget_s);
}

static void announce(const Bisector *bisector, const char *doing, const char *old, const char *new,
                     guint count)
{
    g_autofree char *text = g_strdup_printf("%s %.*s..%.*s (%u commit%s)", doing, SHORT_HASH, old,
                                            SHORT_HASH, new, count, count == 1 ? "" : "s");
    bisector->bisection->comparisons++;
    if (bisector->announce)
        bisector->announce(text);
}

static Tried glance(void *state, guint old, guint new, Glance *found)
{
    const Walk *walk = state;
    Bisector *bisector = walk->bisector;
    const char *older = walk->commits->pdata[old], *newer = walk->commits->pdata[new];
    if (must_stop(bisector))
        return TRIED_STOP;
    announce(bisector, "comparing", older, newer, new - old);
    g_autoptr(GError) problem = nullptr;
    if (pairs_glance(bisector->pairs, older, newer, part_of_limit(bisector, SEARCHED_SHARE), found,
                     &problem))
        return TRIED_YES;
    if (interrupt_signal())
        return TRIED_STOP;
    g_autofree char *label = g_strndup(older, SHORT_HASH);
    bisection_add_skipped(bisector->bisection, strstr(problem->message, label) ? older : newer,
                          problem->message);
    return TRIED_NO;
}

static double ratio_of(const Result *gate)
{
    return gated_ratio(gate).value;
}

/* Whether the culprits that this finds on the merged branches account for most of the step. */
static Tried search_branches(const Walk *walk, const Culprit *merge)
{
    Bisector *bisector = walk->bisector;
    GPtrArray *culprits = bisector->bisection->culprits;
    guint earlier = culprits->len;
    g_autoptr(GPtrArray) branches = ancestry_branches(bisector->top, merge->commit, merge->before);
    FOR_EACH (const GPtrArray, commits, branches) {
        Walk branch = {bisector, commits, walk->merge ? walk->merge : merge->commit,
                       walk->depth + 1};
        if (!search_commits(&branch, merge->result).is_finished)
            return TRIED_STOP;
    }
    double found = 1;
    for (guint i = earlier; i < culprits->len; i++)
        found *= ratio_of(((const Culprit *)culprits->pdata[i])->result);
    if (found * found >= ratio_of(merge->result))
        return TRIED_YES;
    g_ptr_array_set_size(culprits, (gint)earlier);
    return TRIED_NO;
}

static Tried confirm(void *state, guint old, guint new)
{
    const Walk *walk = state;
    Bisector *bisector = walk->bisector;
    Culprit culprit = {
        .commit = walk->commits->pdata[new],
        .before = walk->commits->pdata[old],
        .skipped = new - old - 1,
        .merged_by = (char *)walk->merge,
    };
    if (bisection_charges(bisector->bisection, culprit.commit))
        return TRIED_YES;
    if (must_stop(bisector) || bisector->confirmations++ == MOST_CONFIRMATIONS)
        return TRIED_STOP;
    announce(bisector, "confirming", culprit.before, culprit.commit, new - old);
    g_autoptr(Result) gate = pairs_gate(bisector->pairs, culprit.before, culprit.commit,
                                        part_of_limit(bisector, PROVEN_SHARE), nullptr);
    if (!gate || check_verdict(gate) != VERDICT_REGRESSION ||
        ratio_of(gate) < part_of_limit(bisector, NAMED_SHARE))
        return interrupt_signal() ? TRIED_STOP : TRIED_NO;
    culprit.result = gate;
    gboolean may_descend = !culprit.skipped && walk->depth < MOST_NESTED_MERGES;
    Tried on_branch = may_descend ? search_branches(walk, &culprit) : TRIED_NO;
    if (on_branch != TRIED_NO)
        return on_branch;
    g_autofree char *subject = culprit.subject = ancestry_subject(bisector->top, culprit.commit);
    bisection_add_culprit(bisector->bisection, culprit);
    gate = nullptr;
    return TRIED_YES;
}

/* `ends` is the gate that found the change, and its causes. */
static Searched search_commits(Walk *walk, const Result *ends)
{
    const GPtrArray *commits = walk->commits;
    guint last = commits->len - 1;
    g_autofree bool *suspects = suspects_by_file(walk->bisector->top, commits, ends);
    Path path = {
        .state = walk,
        .glance = glance,
        .confirm = confirm,
        .count = commits->len,
        .suspects = suspects,
        .size = log(part_of_limit(walk->bisector, SEARCHED_SHARE)),
    };
    Glance whole = glance_of(ends);
    /* A merge can be slower than both of its parents. */
    Tried tried = walk->merge ? glance(walk, 0, last, &whole) : TRIED_YES;
    if (tried != TRIED_YES || (walk->merge && whole.change < path.size))
        return (Searched){.is_finished = tried != TRIED_STOP};
    return search_path(&path, whole);
}

/* A speed-up hides a step from a search by halves, but the step's cause still shows between the
 * ends. Returns whether all commits that such causes point to were tried. */
static gboolean try_suspects_left(Walk *walk, const Result *ends)
{
    const Bisector *bisector = walk->bisector;
    double size = part_of_limit(bisector, SEARCHED_SHARE);
    g_autoptr(GArray) left =
        suspects_left(bisector->top, walk->commits, ends, size - 1, bisector->bisection);
    g_autofree bool *is_tried = g_new0(bool, walk->commits->len);
    for (guint i = 0; i < left->len; i++) {
        guint position = g_array_index(left, guint, i);
        if (is_tried[position])
            continue;
        is_tried[position] = true;
        Glance step = {};
        Tried tried = glance(walk, position - 1, position, &step);
        if (tried == TRIED_YES && step.change >= log(size))
            tried = confirm(walk, position - 1, position);
        if (tried == TRIED_STOP)
            return FALSE;
    }
    return TRUE;
}

static GPtrArray *find_commits(const char *top, const char *range, GError **error)
{
    const char *dots = strstr(range, "..");
    if (!dots || dots == range || dots[2] == '.') {
        (void)FAIL(error, "name the commits as GOOD..BAD, such as v1.0..HEAD, not '%s'", range);
        return nullptr;
    }
    g_autofree char *typed = g_strndup(range, dots - range);
    g_autofree char *good = git_find_commit(top, typed, error);
    g_autofree char *bad =
        good ? git_find_commit(top, dots[2] ? dots + 2 : "HEAD", error) : nullptr;
    if (bad && g_str_equal(good, bad)) {
        (void)FAIL(error, "both ends of %s are the same commit", range);
        return nullptr;
    }
    return bad ? ancestry_path(top, good, bad, error) : nullptr;
}

static void take_ends(Result *result, Result *ends)
{
    result_take_arms(result, ends);
    while (ends->findings->len)
        g_ptr_array_add(result->findings, g_ptr_array_steal_index(ends->findings, 0));
    texts_set(result->labels, "base_commit", result->bisection->good);
    texts_set(result->labels, "commit", result->bisection->bad);
}

gboolean bisect_run(Bench *bench, const char *range, const Commands *commands, Result *result,
                    GError **error)
{
    g_autofree char *top = git_find_top(error);
    g_autoptr(GPtrArray) commits = top ? find_commits(top, range, error) : nullptr;
    if (!commits)
        return FALSE;
    const char *good = commits->pdata[0], *bad = commits->pdata[commits->len - 1];
    g_autofree char *search = g_strconcat(good, bad, nullptr);
    g_autoptr(Pairs) pairs = pairs_new(bench, commands, search, error);
    if (!pairs)
        return FALSE;
    result->bisection = bisection_new(good, bad);
    result->bisection->commits = commits->len - 1;
    Bisector bisector = {
        .top = top,
        .pairs = pairs,
        .bisection = result->bisection,
        .limit = ((const Gate *)named_list_find(result->gates, METRIC_WALL))->limit,
        .budget_s = bench->settings.budget_s,
        .announce = bench->settings.announce,
    };
    bench->settings.budget_s = 0;
    announce(&bisector, "comparing", good, bad, commits->len - 1);
    g_autoptr(Result) first_ends = nullptr;
    g_autoptr(Result) ends = pairs_gate_ends(pairs, good, bad, bisector.limit, &first_ends, error);
    if (!ends)
        return FALSE;
    Searched searched = {.is_finished = TRUE};
    if (check_verdict(ends) == VERDICT_REGRESSION) {
        Walk walk = {.bisector = &bisector, .commits = commits};
        searched = search_commits(&walk, first_ends ? first_ends : ends);
        searched.is_finished = searched.is_finished && try_suspects_left(&walk, ends);
    }
    result->bisection->is_finished = searched.is_finished;
    result->bisection->has_creep = searched.has_creep;
    result->complete = !interrupt_signal();
    take_ends(result, ends);
    if (searched.is_finished)
        pairs_forget(pairs);
    return TRUE;
}
