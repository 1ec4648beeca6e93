#include "why.h"

#include "verdict.h"

#include <math.h>

const char *const part_kind_names[PART_KINDS] = {"phase", "module", "function"};

/* Below this, a difference can come from where two like programs happen to lie in memory. */
static const double SMALLEST_CAUSE_NS = 10000;
/* Enough for the intervals of thousands of modules to hold together. */
static const gsize LEAST_ROUNDS = 40;

static json_t *profile_of(const Arm *arm, const char *key)
{
    return arm ? json_object_get(json_object_get(arm->facts, "profile"), key) : NULL;
}

static void add_list(const json_t *list, double scale, double *values, gsize count)
{
    for (gsize i = 0; i < MIN(count, json_array_size(list)); i++)
        values[i] += scale * (double)json_integer_value(json_array_get(list, i));
}

/* An entry is a list of times, or a module whose steps are. */
static double *values_of(const json_t *entry, double scale, gsize count)
{
    double *values = g_new0(double, count);
    const char *step;
    json_t *list;
    add_list(entry, scale, values, count);
    json_object_foreach (json_object_get(entry, "steps"), step, list)
        add_list(list, scale, values, count);
    return values;
}

static gsize longest_list(const json_t *entry)
{
    gsize longest = json_array_size(entry);
    const char *step;
    json_t *list;
    json_object_foreach (json_object_get(entry, "steps"), step, list)
        longest = MAX(longest, json_array_size(list));
    return longest;
}

static void estimate(Part *part, int sides, gsize count, double scale, double alpha)
{
    /* Filling short lists up would take parts x rounds, however small the file. */
    gsize lengths[] = {longest_list(part->entry[0]), longest_list(part->entry[1])};
    gsize stored = CLAMP(MAX(lengths[0], lengths[1]), 1, count);
    g_autofree double *base = values_of(part->entry[0], scale, stored);
    g_autofree double *other = values_of(part->entry[1], scale, stored);
    g_autofree double *amounts = g_new(double, stored);
    for (gsize i = 0; i < stored; i++)
        amounts[i] = sides == 2 ? other[i] - base[i] : base[i];
    part->amount = estimate_padded_median(amounts, stored, count, alpha);
    part->ns[0] = estimate_padded_median(base, stored, count, alpha).value;
    part->ns[1] = estimate_padded_median(other, stored, count, alpha).value;
    part->significant = sides == 1 || ((part->amount.low > 0 || part->amount.high < 0) &&
                                       fabs(part->amount.value) >= SMALLEST_CAUSE_NS);
}

static gsize shared_count(const json_t *first, const json_t *second, int sides)
{
    return sides == 2 ? MIN(json_array_size(first), json_array_size(second))
                      : json_array_size(first);
}

static Part list_part(const Why *why, const char *key, gsize count)
{
    Part part = {key, {profile_of(why->arm[0], key), profile_of(why->arm[1], key)}};
    estimate(&part, why->sides, count, 1, DEFAULT_ALPHA);
    return part;
}

static int largest_first(gconstpointer a, gconstpointer b)
{
    double left = fabs((*(Part *const *)a)->amount.value);
    double right = fabs((*(Part *const *)b)->amount.value);
    return (left < right) - (left > right);
}

static void add_parts(GPtrArray *parts, json_t *const sides[2])
{
    const char *name;
    json_t *entry;
    for (int side = 0; side < 2; side++) {
        json_object_foreach (sides[side], name, entry) {
            Part part = {name, {json_object_get(sides[0], name), json_object_get(sides[1], name)}};
            if (side == 0 || !part.entry[0])
                g_ptr_array_add(parts, g_memdup2(&part, sizeof part));
        }
    }
}

static void break_down(Why *why, PartKind kind, json_t *const sides[2], gsize count, double scale)
{
    Breakdown *by = &why->by[kind];
    *by = (Breakdown){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new(),
                      why->whole.amount.value};
    if (count)
        add_parts(by->parts, sides);
    FOR_EACH (Part, part, by->parts) {
        /* Any part could be named as a cause, so all of them share one error rate. */
        estimate(part, why->sides, count, scale, DEFAULT_ALPHA / PART_KINDS / by->parts->len);
        by->remainder_ns -= part->amount.value;
        if (part->significant)
            g_ptr_array_add(by->ranked, part);
    }
    g_ptr_array_sort(by->ranked, largest_first);
}

static json_t *functions_of(const Why *why, int side, const char *key)
{
    return json_object_get(profile_of(why->arm[side], "functions"), key);
}

static void break_down_functions(Why *why)
{
    Part sampled = {"", {functions_of(why, 0, "wall_ns"), functions_of(why, 1, "wall_ns")}};
    gsize count = shared_count(sampled.entry[0], sampled.entry[1], why->sides);
    if (count)
        estimate(&sampled, why->sides, count, 1, DEFAULT_ALPHA);
    why->function_scale =
        (why->whole.ns[0] + why->whole.ns[1]) / MAX(sampled.ns[0] + sampled.ns[1], 1);
    json_t *groups[] = {functions_of(why, 0, "groups"), functions_of(why, 1, "groups")};
    break_down(why, PART_FUNCTION, groups, count, why->function_scale);
}

static Estimate probe_cost(const Arm *arm, gsize count)
{
    g_autofree double *plain = values_of(profile_of(arm, "plain_ns"), 1, count);
    g_autofree double *ratios = values_of(profile_of(arm, "probed_ns"), 1, count);
    for (gsize i = 0; i < count; i++)
        ratios[i] /= MAX(plain[i], 1);
    return estimate_median(ratios, count, DEFAULT_ALPHA);
}

/* Sets the arms and the whole, and returns the count of rounds that all of them finished. */
static gsize begin(Why *why, const Result *result)
{
    gsize count = result->arms->len <= 2 ? MAX_ROUNDS : 0;
    for (guint side = 0; count && side < result->arms->len; side++) {
        const Arm *arm = why->arm[why->sides++] = result->arms->pdata[side];
        gsize own = shared_count(profile_of(arm, "plain_ns"), profile_of(arm, "probed_ns"), 2);
        count = arm->status == ARM_OK ? MIN(count, own) : 0;
    }
    if (count)
        why->whole = list_part(why, "plain_ns", count);
    return count;
}

Why *why_new(const Result *result)
{
    Why why = {0};
    gsize count = begin(&why, result);
    if (!count || why.whole.ns[0] <= 0)
        return NULL;
    for (int side = 0; side < why.sides; side++)
        why.probe_cost[side] = probe_cost(why.arm[side], count);
    json_t *phases[] = {profile_of(why.arm[0], "phases"), profile_of(why.arm[1], "phases")};
    json_t *modules[] = {profile_of(why.arm[0], "modules"), profile_of(why.arm[1], "modules")};
    break_down(&why, PART_PHASE, phases, count, 1);
    break_down(&why, PART_MODULE, modules, count, 1);
    why.outside_modules = list_part(&why, "outside_modules_ns", count);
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

double why_step_ns(const Part *module, int side, const char *step)
{
    Part part = {step, {json_object_get(json_object_get(module->entry[side], "steps"), step)}};
    if (!part.entry[0])
        return -1;
    estimate(&part, 1, module->amount.count, 1, DEFAULT_ALPHA);
    return part.ns[0];
}

const char *why_module_parent(const Part *module, int side)
{
    return json_text_at(module->entry[side], "parent");
}

const char *why_module_arrival(const Why *why, const Part *module, int side)
{
    if (!module->entry[side])
        return NULL;
    const json_t *known = json_object_get(why->arm[side]->facts, "modules");
    const char *arrival = json_text_at(known, module->name);
    if (g_str_equal(module->name, "__main__"))
        return "main";
    return arrival ? arrival : known ? "failed" : "unknown";
}

const char *why_leading_function(const Why *why, const Part *group, double *ns)
{
    json_t *sides[2], *ignored;
    const char *name, *leader = NULL;
    double direction = group->amount.value < 0 ? -1 : 1;
    *ns = 0;
    for (int side = 0; side < 2; side++)
        sides[side] = json_object_get(functions_of(why, side, "mean_ns"), group->name);
    json_object_foreach (sides[why->sides == 2 && direction > 0], name, ignored) {
        double base = json_number_value(json_object_get(sides[0], name));
        double other = json_number_value(json_object_get(sides[1], name));
        double amount = why->function_scale * (why->sides == 2 ? other - base : base);
        if (amount * direction > *ns * direction) {
            *ns = amount;
            leader = name;
        }
    }
    return leader;
}
