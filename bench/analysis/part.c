#include "part.h"

#include "../stats/bound.h"

#include <math.h>

/* Below this, a difference can come from where two like programs happen to lie in memory. */
constexpr double SMALLEST_CAUSE_NS = 10000;

static gsize length_of(const GArray *times)
{
    return times ? times->len : 0;
}

double *times_as_doubles(const GArray *times, double scale, gsize count)
{
    double *values = g_new0(double, count);
    for (gsize i = 0; i < MIN(count, length_of(times)); i++)
        values[i] = scale * (double)times_at(times, i);
    return values;
}

double times_median(const GArray *times, gsize rounds)
{
    gsize stored = CLAMP(length_of(times), 1, rounds);
    g_autofree double *values = times_as_doubles(times, 1, stored);
    return estimate_padded_median(values, stored, rounds, DEFAULT_ALPHA).value;
}

static gboolean stands_out(Estimate amount)
{
    return (amount.low > 0 || amount.high < 0) && fabs(amount.value) >= SMALLEST_CAUSE_NS;
}

static void estimate(Part *part, const Test *test, double alpha)
{
    /* Filling short lists up would take parts x rounds, however small the file. */
    gsize longest = MAX(length_of(part->times[0]), length_of(part->times[1]));
    gsize stored = CLAMP(longest, 1, test->rounds);
    g_autofree double *base = times_as_doubles(part->times[0], test->scale, stored);
    g_autofree double *other = times_as_doubles(part->times[1], test->scale, stored);
    g_autofree double *amounts = g_new(double, stored);
    for (gsize i = 0; i < stored; i++)
        amounts[i] = test->sides == 2 ? other[i] - base[i] : base[i];
    part->amount = estimate_padded_median(amounts, stored, test->rounds, alpha);
    part->ns[0] = estimate_padded_median(base, stored, test->rounds, alpha).value;
    part->ns[1] = estimate_padded_median(other, stored, test->rounds, alpha).value;
    if (test->sides == 2)
        part->significant = stands_out(part->amount);
    else
        part->significant = !part->share[0] || part->amount.value >= SMALLEST_CAUSE_NS;
}

Part part_of_times(const GArray *first, const GArray *second, int sides, gsize rounds)
{
    Part part = {.name = "", .times = {first, second}};
    estimate(&part, &(Test){.sides = sides, .rounds = rounds, .scale = 1}, DEFAULT_ALPHA);
    return part;
}

int part_larger_side(const Part *part)
{
    if (!part->times[0] || !part->times[1])
        return part->times[1] ? 1 : 0;
    return part->amount.value > 0 ? 1 : 0;
}

static double *differences_of(const Part *part, const Test *test)
{
    double *differences = times_as_doubles(part->times[1], test->scale, test->rounds);
    for (gsize i = 0; i < MIN(test->rounds, length_of(part->times[0])); i++)
        differences[i] -= test->scale * (double)times_at(part->times[0], i);
    return differences;
}

typedef struct {
    Part *part;
    double size_ns;
} Suspect;

static int most_changed_first(gconstpointer a, gconstpointer b)
{
    double left = ((const Suspect *)a)->size_ns, right = ((const Suspect *)b)->size_ns;
    return (left < right) - (left > right);
}

/* Where a part has not changed, the size of its differences says nothing of their sign, so the
 * parts that differ most may have most of the error rate: the r-th gets 1 / r(r + 1) of it. */
static void test_by_size(const GPtrArray *parts, const Test *test)
{
    gsize count = test->rounds;
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
    FOR_EACH (Part, part, parts) {
        g_autofree double *sizes = differences_of(part, test);
        for (gsize i = 0; i < count; i++)
            sizes[i] = fabs(sizes[i]);
        Suspect suspect = {.part = part, .size_ns = select_rank(sizes, count, count / 2)};
        g_array_append_val(suspects, suspect);
    }
    g_array_sort(suspects, most_changed_first);
    for (guint r = 1; r <= suspects->len; r++) {
        Part *part = g_array_index(suspects, Suspect, r - 1).part;
        g_autofree double *differences = differences_of(part, test);
        double alpha = test->alpha / r / (r + 1);
        gsize rank = test->seeks_growth ? bound_rank(BET_BOLDLY, count, alpha)
                                        : sign_test_rank(count, alpha / 2);
        part->amount = estimate_between_ranks(differences, count, rank, rank);
        part->significant =
            stands_out(part->amount) && (part->amount.value > 0 || !test->seeks_growth);
    }
}

void breakdown_estimate(Breakdown *by, const Test *test, double whole_ns)
{
    /* Any part could be named as the cause of a difference, so all of them share one error rate
     * (Bonferroni). */
    double alpha = test->sides == 2 ? test->alpha / MAX(by->parts->len, 1) : DEFAULT_ALPHA;
    by->remainder_ns = whole_ns;
    FOR_EACH (Part, part, by->parts) {
        estimate(part, test, alpha);
        by->remainder_ns -= part->amount.value;
    }
    gsize most_rounds = test->seeks_growth ? MOST_ROUNDS_FOR_GROWTH : ROUNDS_FOR_EVEN_SHARES - 1;
    if (test->sides == 2 && test->rounds <= most_rounds)
        test_by_size(by->parts, test);
}

static int largest_first(gconstpointer a, gconstpointer b)
{
    double left = fabs((*(Part *const *)a)->amount.value);
    double right = fabs((*(Part *const *)b)->amount.value);
    return (left < right) - (left > right);
}

void breakdown_rank(Breakdown *by)
{
    FOR_EACH (Part, part, by->parts)
        if (part->significant)
            g_ptr_array_add(by->ranked, part);
    g_ptr_array_sort(by->ranked, largest_first);
}

Breakdown breakdown_new()
{
    return (Breakdown){.parts = g_ptr_array_new_with_free_func(g_free),
                       .ranked = g_ptr_array_new()};
}

void breakdown_clear(Breakdown *by)
{
    g_ptr_array_unref(by->ranked);
    g_ptr_array_unref(by->parts);
}

static void add_entry(Breakdown *by, PartKind kind, const ProfilePart *first,
                      const ProfilePart *second)
{
    Part part = {
        .kind = kind,
        .name = first ? first->name : second->name,
        .times = {first ? first->ns : nullptr, second ? second->ns : nullptr},
        .entry = {first, second},
    };
    g_ptr_array_add(by->parts, g_memdup2(&part, sizeof part));
}

void breakdown_add_entries(Breakdown *by, PartKind kind, const NamedList *first,
                           const NamedList *second)
{
    FOR_EACH (const ProfilePart, entry, first->items)
        add_entry(by, kind, entry, named_list_find(second, entry->name));
    if (!second)
        return;
    FOR_EACH (const ProfilePart, entry, second->items)
        if (!named_list_find(first, entry->name))
            add_entry(by, kind, nullptr, entry);
}

/* A line that has moved goes by its new number. */
static void add_share(Breakdown *by, const Share *first, const Share *second)
{
    const Share *newer = second ? second : first;
    Part part = {.kind = newer->kind, .name = newer->name, .share = {first, second}};
    for (int side = 0; side < 2; side++) {
        part.times[side] = part.share[side] ? part.share[side]->ns : nullptr;
        part.entry[side] = part.share[side] ? part.share[side]->module : nullptr;
    }
    g_ptr_array_add(by->parts, g_memdup2(&part, sizeof part));
}

void breakdown_add_shares(Breakdown *by, PartKind kind, const NamedList *first,
                          const NamedList *second)
{
    FOR_EACH (const Share, share, first->items)
        if (kind == PART_KINDS || share->kind == kind)
            add_share(by, share, named_list_find(second, share->key));
    if (!second)
        return;
    FOR_EACH (const Share, share, second->items)
        if ((kind == PART_KINDS || share->kind == kind) && !named_list_find(first, share->key))
            add_share(by, nullptr, share);
}
