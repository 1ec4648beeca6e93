#include "blame.h"

#include "places.h"

#include <math.h>

/* A few rounds can happen to agree, so no round's noise is taken for less. */
constexpr double LEAST_SHARED_NOISE = 0.008;
constexpr double LEAST_ORDINARY_NOISE = 0.02;
/* For normal noise: a standard deviation in median deviations, and a median's error in a mean's. */
constexpr double DEVIATIONS_PER_MAD = 1.48;
constexpr double MEDIAN_INEFFICIENCY = 1.25;
constexpr double ERRORS_TO_BE_CLEAR = 2.5;
/* Of the size to be told: an error that more rounds are not worth lessening. */
constexpr double SMALL_ERROR = 0.15;

enum {
    LEAST_SHARED_ROUNDS = 4,
    LEAST_ORDINARY_ROUNDS = 6,
};

static void charge_free(gpointer data)
{
    Charge *charge = data;
    g_clear_pointer(&charge->why, why_free);
    g_free(charge);
}

Estimate gated_ratio(const Result *result)
{
    g_autoptr(GPtrArray) gates = compare_arms(result, nullptr);
    return gates->len ? ((const Comparison *)gates->pdata[0])->ratio : (Estimate){.value = 1};
}

static int largest_first(gconstpointer a, gconstpointer b)
{
    const Charge *left = *(Charge *const *)a, *right = *(Charge *const *)b;
    if (left->is_undone != right->is_undone)
        return left->is_undone - right->is_undone;
    return (left->ratio.value < right->ratio.value) - (left->ratio.value > right->ratio.value);
}

/* Of the steps that were not undone. */
static Estimate product_of(const GPtrArray *charges)
{
    Estimate product = {.value = 1, .low = 1};
    FOR_EACH (const Charge, charge, charges) {
        product.value *= charge->is_undone ? 1 : charge->ratio.value;
        product.low *= charge->is_undone ? 1 : charge->ratio.low;
    }
    return product;
}

/* If not, a cause may have moved to another file. */
static gboolean has_culprit_for_each(const Blame *blame, const GPtrArray *lasting)
{
    g_autoptr(GPtrArray) charged = places_of(nullptr);
    FOR_EACH (const Charge, charge, blame->charges)
        g_ptr_array_extend_and_steal(charged, places_of(charge->why));
    FOR_EACH (const Place, place, lasting)
        if (place->line && place->share > blame->limit - 1 &&
            !places_have_file(charged, place->file))
            return FALSE;
    return TRUE;
}

static void mark_undone(const Blame *blame, const Result *result)
{
    g_autoptr(Why) of_ends = why_new(result);
    g_autoptr(GPtrArray) lasting = places_of(of_ends);
    if (!lasting->len || !has_culprit_for_each(blame, lasting))
        return;
    FOR_EACH (Charge, charge, blame->charges) {
        g_autoptr(GPtrArray) places = places_of(charge->why);
        double excess = product_of(blame->charges).value / blame->total.value;
        charge->is_undone = places->len && !places_share_file(places, lasting) &&
                            excess * excess > charge->ratio.value;
    }
}

Blame *blame_new(const Result *result)
{
    if (!result->bisection)
        return nullptr;
    const Gate *gate = named_list_find(result->gates, METRIC_WALL);
    Blame blame = {
        .total = gated_ratio(result),
        .of_ends = check_verdict(result),
        .limit = gate ? gate->limit : 1,
        .charges = g_ptr_array_new_with_free_func(charge_free),
    };
    FOR_EACH (const Culprit, culprit, result->bisection->culprits) {
        Charge charge = {culprit, gated_ratio(culprit->result), why_new(culprit->result)};
        g_ptr_array_add(blame.charges, g_memdup2(&charge, sizeof charge));
    }
    g_ptr_array_sort(blame.charges, largest_first);
    mark_undone(&blame, result);
    g_ptr_array_sort(blame.charges, largest_first);
    Estimate charged = product_of(blame.charges);
    double rest = blame.total.value / charged.value;
    blame.explained =
        blame.total.value > 1 ? CLAMP(log(charged.value) / log(blame.total.value), 0, 1) : 0;
    /* With the culprits anywhere near the total, the gap is that between two measurements. */
    gboolean is_under =
        rest > blame.limit && (result->bisection->has_creep || charged.value < blame.total.low);
    gboolean is_over = rest < 1 / blame.limit && charged.low > blame.total.high;
    blame.rest = is_under || is_over ? rest : 1;
    return g_memdup2(&blame, sizeof blame);
}

void blame_free(Blame *blame)
{
    g_ptr_array_unref(blame->charges);
    g_free(blame);
}

static Glance glance_at(const GArray *base, const GArray *arm, double least_noise)
{
    gsize count = MIN(base->len, arm->len);
    g_autofree double *values = g_new(double, count);
    for (gsize i = 0; i < count; i++)
        values[i] = log((double)times_at(arm, i) / (double)times_at(base, i));
    double change = estimate_between_ranks(values, count, 0, 0).value;
    for (gsize i = 0; i < count; i++)
        values[i] = fabs(values[i] - change);
    double noise = MAX(DEVIATIONS_PER_MAD * select_rank(values, count, count / 2), least_noise);
    return (Glance){change, MEDIAN_INEFFICIENCY * noise / sqrt((double)count)};
}

static const GArray *wall_times(const Result *result, guint arm)
{
    return arm_series(result->arms->pdata[arm], METRIC_WALL)->values;
}

static const GArray *shared_times(const Result *result, guint arm)
{
    return ((const Arm *)result->arms->pdata[arm])->shared_ns;
}

Glance glance_of(const Result *result)
{
    if (shared_times(result, 0)->len)
        return glance_at(shared_times(result, 0), shared_times(result, 1), LEAST_SHARED_NOISE);
    return glance_at(wall_times(result, 0), wall_times(result, 1), LEAST_ORDINARY_NOISE);
}

static gboolean is_clear(Glance glance, const Result *result)
{
    double size = log(((const Gate *)named_list_find(result->gates, METRIC_WALL))->limit);
    return fabs(glance.change - size) > ERRORS_TO_BE_CLEAR * glance.error ||
           glance.error < SMALL_ERROR * size;
}

gboolean glance_is_settled(const Result *result, const char *scenario)
{
    return shared_times(result, 0)->len || (wall_times(result, 1)->len >= LEAST_ORDINARY_ROUNDS &&
                                            is_clear(glance_of(result), result));
}

gboolean shared_glance_is_settled(const Result *result, const char *scenario)
{
    return wall_times(result, 1)->len >= LEAST_SHARED_ROUNDS &&
           is_clear(glance_at(wall_times(result, 0), wall_times(result, 1), LEAST_SHARED_NOISE),
                    result);
}
