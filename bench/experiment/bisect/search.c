#include "search.h"

#include <math.h>

/* How many times all other commits of a range its suspects weigh, together. */
constexpr double SUSPICION = 6;

enum {
    /* Past so many in a range, the commits between them are given up. */
    MOST_BROKEN = 6,
    NO_COMMIT = 0,
};

typedef struct {
    guint old, new;
    Glance glance;
} Range;

typedef struct {
    const Path *path;
    bool *broken; /* by position */
    gboolean is_stopped, has_creep;
    guint unconfirmed; /* steps that fresh samples did not bear out */
} Search;

/* Measuring commit k tells on which side of it a step lies. This is the k that halves the weight.
 */
static guint weighted_middle(const Path *path, guint old, guint new)
{
    guint suspects = 0;
    for (guint i = old + 1; i <= new; i++)
        suspects += path->suspects[i];
    double extra = suspects ? SUSPICION * (new - old) / suspects : 0;
    double half = (new - old + extra * suspects) / 2, sum = 0, least_gap = INFINITY;
    guint middle = old + 1;
    for (guint i = old + 1; i < new; i++) {
        sum += 1 + extra * path->suspects[i];
        if (fabs(sum - half) < least_gap) {
            least_gap = fabs(sum - half);
            middle = i;
        }
    }
    return middle;
}

/* Among broken commits, the middle of the longest stretch that has not been tried. */
static guint next_commit(const Search *search, Range range)
{
    guint broken = 0;
    for (guint i = range.old + 1; i < range.new; i++)
        broken += search->broken[i];
    if (!broken)
        return range.new - range.old > 1 ? weighted_middle(search->path, range.old, range.new)
                                         : NO_COMMIT;
    guint best = NO_COMMIT, longest = 1;
    for (guint start = range.old, end = start + 1; end <= range.new; end++) {
        if (end < range.new && !search->broken[end])
            continue;
        gboolean is_outer = start == range.old || end == range.new;
        if (end - start > longest && (is_outer || broken < MOST_BROKEN)) {
            longest = end - start;
            best = (start + end) / 2;
        }
        start = end;
    }
    return best;
}

static gboolean take_glance(Search *search, Range *range)
{
    Tried tried = search->path->glance(search->path->state, range->old, range->new, &range->glance);
    search->is_stopped = tried == TRIED_STOP;
    return tried == TRIED_YES;
}

static void confirm(Search *search, Range range)
{
    Tried tried = search->path->confirm(search->path->state, range.old, range.new);
    search->is_stopped = tried == TRIED_STOP;
    search->unconfirmed += tried == TRIED_NO;
}

/* What the first half leaves of the whole. It is measured too, unless that is plain enough. */
static Range second_half(Search *search, Range whole, Range first)
{
    /* Not hypot, which alone would raise the glibc that the wheel needs to 2.35. */
    double error = sqrt(pow(whole.glance.error, 2) + pow(first.glance.error, 2));
    Glance left = {whole.glance.change - first.glance.change, error};
    Range second = {first.new, whole.new, left};
    double size = search->path->size;
    gboolean is_plain = left.change + left.error < size || left.change - 2 * left.error > size;
    if (!is_plain && !take_glance(search, &second))
        second.glance = left;
    return second;
}

static void search_range(Search *search, Range range)
{
    Range first = {.old = range.old};
    while (!search->is_stopped) {
        first.new = next_commit(search, range);
        if (first.new == NO_COMMIT) {
            confirm(search, range);
            return;
        }
        if (take_glance(search, &first))
            break;
        search->broken[first.new] = true;
    }
    if (search->is_stopped)
        return;
    Range second = second_half(search, range, first);
    double size = search->path->size;
    search->has_creep |=
        first.glance.change < size && second.glance.change < size && !search->is_stopped;
    if (first.glance.change >= size && !search->is_stopped)
        search_range(search, first);
    if (second.glance.change >= size && !search->is_stopped)
        search_range(search, second);
}

Searched search_path(const Path *path, Glance whole)
{
    g_autofree bool *broken = g_new0(bool, path->count);
    Search search = {.path = path, .broken = broken};
    Range all = {0, path->count - 1, whole};
    search_range(&search, all);
    /* One glance that was far off leads past the true step, to a commit that is none. */
    if (search.unconfirmed && !search.is_stopped)
        search_range(&search, all);
    return (Searched){.is_finished = !search.is_stopped, .has_creep = search.has_creep};
}
