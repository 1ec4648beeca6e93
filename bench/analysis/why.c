#include "why.h"

#include "../stats/bound.h"
#include "../stats/verdict.h"
#include "modules.h"

#include <math.h>

const char *const part_kind_names[PART_KINDS] = {"phase", "module", "function"};

/* Below this, a difference can come from where two like programs happen to lie in memory. */
static const double SMALLEST_CAUSE_NS = 10000;
/* Enough for the intervals of thousands of modules to share one error rate. */
static const gsize LEAST_ROUNDS = 40;
/* A gate takes fewer. With more, a small file could cost parts x rounds to analyse. */
static const gsize MOST_ROUNDS_FOR_GROWTH = 100;

/* Stands in for the second side where there is one arm. */
static const Profile NO_PROFILE;

static const Profile *profile_of(const Why *why, int side)
{
    return side < why->sides ? why->arm[side]->profile : &NO_PROFILE;
}

static gsize length_of(const GArray *times)
{
    return times ? times->len : 0;
}

static double *values_of(const GArray *times, double scale, gsize count)
{
    double *values = g_new0(double, count);
    for (gsize i = 0; i < MIN(count, length_of(times)); i++)
        values[i] = scale * (double)times_at(times, i);
    return values;
}

static void estimate(Part *part, int sides, gsize count, double scale, double alpha)
{
    /* Filling short lists up would take parts x rounds, however small the file. */
    gsize longest = MAX(length_of(part->times[0]), length_of(part->times[1]));
    gsize stored = CLAMP(longest, 1, count);
    g_autofree double *base = values_of(part->times[0], scale, stored);
    g_autofree double *other = values_of(part->times[1], scale, stored);
    g_autofree double *amounts = g_new(double, stored);
    for (gsize i = 0; i < stored; i++)
        amounts[i] = sides == 2 ? other[i] - base[i] : base[i];
    part->amount = estimate_padded_median(amounts, stored, count, alpha);
    part->ns[0] = estimate_padded_median(base, stored, count, alpha).value;
    part->ns[1] = estimate_padded_median(other, stored, count, alpha).value;
    part->significant = sides == 1 || ((part->amount.low > 0 || part->amount.high < 0) &&
                                       fabs(part->amount.value) >= SMALLEST_CAUSE_NS);
}

static double *differences_of(const Part *part, gsize count)
{
    double *differences = values_of(part->times[1], 1, count);
    for (gsize i = 0; i < MIN(count, length_of(part->times[0])); i++)
        differences[i] -= (double)times_at(part->times[0], i);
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

/* After a failed gate the question is only what grew. Where a part has not changed, the size of its
 * differences says nothing of their sign, so the parts that differ most may have most of the error
 * rate: the r-th gets 1 / r(r + 1) of it. */
static void test_for_growth(const GPtrArray *parts, gsize count)
{
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
    FOR_EACH (Part, part, parts) {
        g_autofree double *sizes = differences_of(part, count);
        for (gsize i = 0; i < count; i++)
            sizes[i] = fabs(sizes[i]);
        Suspect suspect = {.part = part, .size_ns = select_rank(sizes, count, count / 2)};
        g_array_append_val(suspects, suspect);
    }
    g_array_sort(suspects, most_changed_first);
    for (guint r = 1; r <= suspects->len; r++) {
        Part *part = g_array_index(suspects, Suspect, r - 1).part;
        g_autofree double *differences = differences_of(part, count);
        gsize rank = bound_rank(BET_BOLDLY, count, DEFAULT_ALPHA / r / (r + 1));
        part->amount = estimate_between_ranks(differences, count, rank, rank);
        part->significant = part->amount.low > 0 && part->amount.value >= SMALLEST_CAUSE_NS;
    }
}

static Part total_part(const Why *why, const GArray *first, const GArray *second, gsize count)
{
    Part part = {.name = "", .times = {first, second}};
    estimate(&part, why->sides, count, 1, DEFAULT_ALPHA);
    return part;
}

static int largest_first(gconstpointer a, gconstpointer b)
{
    double left = fabs((*(Part *const *)a)->amount.value);
    double right = fabs((*(Part *const *)b)->amount.value);
    return (left < right) - (left > right);
}

static void add_part(GPtrArray *parts, const ProfilePart *first, const ProfilePart *second)
{
    Part *part = g_new(Part, 1);
    *part = (Part){
        .name = first ? first->name : second->name,
        .times = {first ? first->ns : NULL, second ? second->ns : NULL},
        .entry = {first, second},
    };
    g_ptr_array_add(parts, part);
}

static void add_parts(GPtrArray *parts, const NamedList *first, const NamedList *second)
{
    FOR_EACH (const ProfilePart, entry, first->items)
        add_part(parts, entry, named_list_find(second, entry->name));
    if (!second)
        return;
    FOR_EACH (const ProfilePart, entry, second->items)
        if (!named_list_find(first, entry->name))
            add_part(parts, NULL, entry);
}

static const NamedList *parts_of(const Profile *profile, PartKind kind)
{
    if (kind == PART_PHASE)
        return profile->phases;
    if (kind == PART_MODULE)
        return profile->modules;
    return profile->groups;
}

static void break_down(Why *why, PartKind kind, gsize count, double scale)
{
    Breakdown *by = &why->by[kind];
    *by = (Breakdown){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new(),
                      why->whole.amount.value};
    if (count)
        add_parts(by->parts, parts_of(profile_of(why, 0), kind),
                  parts_of(profile_of(why, 1), kind));
    /* Any part could be named as the cause of a difference, so all of them share one error rate
     * (Bonferroni). */
    guint claims = why->sides == 2 ? PART_KINDS * by->parts->len : 1;
    FOR_EACH (Part, part, by->parts) {
        estimate(part, why->sides, count, scale, DEFAULT_ALPHA / claims);
        by->remainder_ns -= part->amount.value;
    }
    if (why->seeks_growth && kind != PART_FUNCTION && count <= MOST_ROUNDS_FOR_GROWTH)
        test_for_growth(by->parts, count);
    FOR_EACH (Part, part, by->parts)
        if (part->significant)
            g_ptr_array_add(by->ranked, part);
    g_ptr_array_sort(by->ranked, largest_first);
}

static void break_down_functions(Why *why)
{
    const GArray *first = why->arm[0]->profile->sampled_ns;
    const GArray *second = profile_of(why, 1)->sampled_ns;
    gsize count = second ? MIN(first->len, second->len) : first->len;
    if (count) {
        Part sampled = total_part(why, first, second, count);
        double plain_ns = why->whole.ns[0] + why->whole.ns[1];
        why->function_scale = plain_ns / MAX(sampled.ns[0] + sampled.ns[1], 1);
    }
    break_down(why, PART_FUNCTION, count, why->function_scale);
}

static Estimate probe_cost(const Arm *arm, gsize count)
{
    g_autofree double *plain = values_of(arm->profile->plain_ns, 1, count);
    g_autofree double *ratios = values_of(arm->profile->probed_ns, 1, count);
    for (gsize i = 0; i < count; i++)
        ratios[i] /= MAX(plain[i], 1);
    return estimate_median(ratios, count, DEFAULT_ALPHA);
}

/* A gate has its totals already, and takes no more rounds without the probe. */
static const GArray *totals_of(const Profile *profile)
{
    return length_of(profile->plain_ns) ? profile->plain_ns : profile->probed_ns;
}

/* Sets the arms and the whole, and returns the count of rounds that all of them finished. */
static gsize begin(Why *why, const Result *result)
{
    if (!result->arms->len || result->arms->len > 2)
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
        why->whole =
            total_part(why, totals_of(profile_of(why, 0)), totals_of(profile_of(why, 1)), count);
    why->seeks_growth = result->one_sided && why->sides == 2;
    return count;
}

Why *why_new(const Result *result)
{
    Why why = {0};
    gsize count = begin(&why, result);
    if (!count || why.whole.ns[0] <= 0)
        return NULL;
    for (int side = 0; side < why.sides; side++)
        if (why.arm[side]->profile->plain_ns->len)
            why.probe_cost[side] = probe_cost(why.arm[side], count);
    break_down(&why, PART_PHASE, count, 1);
    break_down(&why, PART_MODULE, count, 1);
    why.outside_modules = total_part(&why, profile_of(&why, 0)->outside_modules_ns,
                                     profile_of(&why, 1)->outside_modules_ns, count);
    why.by[PART_MODULE].remainder_ns -= why.outside_modules.amount.value;
    break_down_functions(&why);
    return g_memdup2(&why, sizeof why);
}

void why_free(Why *why)
{
    for (PartKind kind = 0; kind < PART_KINDS; kind++) {
        g_ptr_array_unref(why->by[kind].ranked);
        g_ptr_array_unref(why->by[kind].parts);
    }
    g_free(why);
}

static gboolean parts_agree(const Result *result, double tolerance_ns)
{
    g_autoptr(Why) why = why_new(result);
    return why && fabs(why->by[PART_PHASE].remainder_ns) <= tolerance_ns &&
           fabs(why->by[PART_MODULE].remainder_ns) <= tolerance_ns;
}

gboolean why_is_settled(const Result *result, const char *scenario)
{
    Why why = {0};
    if (begin(&why, result) < LEAST_ROUNDS)
        return FALSE;
    Estimate amount = why.whole.amount;
    double half_width = (amount.high - amount.low) / 2;
    if (why.sides == 1 || !why.whole.significant)
        return half_width <= PRECISION * why.whole.ns[0] / why.sides;
    /* The whole and the parts come from different samples, and agree once both have enough. What
     * is left when the whole is known to a fiftieth is not noise, and more rounds would not help.
     */
    double size = fabs(amount.value);
    return half_width <= size / 50 || (half_width <= size / 3 && parts_agree(result, size / 10));
}

gboolean why_has_found_module(const Result *result, const char *scenario)
{
    g_autoptr(Why) why = why_new(result);
    return why && why->by[PART_MODULE].ranked->len;
}

double why_step_ns(const Part *module, int side, const char *name)
{
    const ProfilePart *entry = module->entry[side];
    const ProfilePart *step = entry ? named_list_find(entry->steps, name) : NULL;
    if (!step)
        return -1;
    Part part = {.name = name, .times = {step->ns}};
    estimate(&part, 1, module->amount.count, 1, DEFAULT_ALPHA);
    return part.ns[0];
}

const char *why_module_parent(const Part *module, int side)
{
    return module->entry[side] ? module->entry[side]->parent : NULL;
}

const char *why_module_arrival(const Why *why, const Part *module, int side)
{
    if (!module->entry[side])
        return NULL;
    if (g_str_equal(module->name, "__main__"))
        return "main";
    const Arm *arm = why->arm[side];
    if (!arm->modules)
        return "unknown";
    const char *arrival = module_arrival(arm, module->name);
    return arrival ? arrival : "failed";
}

static double function_ns(const ProfilePart *group, const char *name)
{
    const ProfileFunction *function = group ? named_list_find(group->functions, name) : NULL;
    return function ? (double)function->mean_ns : 0;
}

const char *why_leading_function(const Why *why, const Part *group, double *ns)
{
    double direction = group->amount.value < 0 ? -1 : 1;
    gboolean grew = why->sides == 2 && direction > 0;
    const ProfilePart *larger = grew ? group->entry[1] : group->entry[0];
    *ns = 0;
    if (!larger || !larger->functions)
        return NULL;
    const char *leader = NULL;
    FOR_EACH (const ProfileFunction, function, larger->functions->items) {
        double base = function_ns(group->entry[0], function->name);
        double other = function_ns(group->entry[1], function->name);
        double amount = why->function_scale * (why->sides == 2 ? other - base : base);
        if (amount * direction > *ns * direction) {
            *ns = amount;
            leader = function->name;
        }
    }
    return leader;
}
