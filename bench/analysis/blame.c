#include "blame.h"

#include "check.h"
#include "places.h"

#include <math.h>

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
        if (place->line && place->share > blame->step - 1 &&
            !places_have_file(charged, place->file))
            return FALSE;
    return TRUE;
}

static void mark_undone(const Blame *blame, const Why *of_ends)
{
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

Blame *blame_new(const Result *result, const Why *of_ends)
{
    if (!result->bisection)
        return nullptr;
    const Gate *gate = named_list_find(result->gates, METRIC_WALL);
    Blame blame = {
        .total = gated_ratio(result),
        .of_ends = check_verdict(result),
        .limit = gate ? gate->limit : 1,
        .step = gate ? 1 + fabs(gate->limit - 1) : 1,
        .charges = g_ptr_array_new_with_free_func(charge_free),
    };
    FOR_EACH (const Culprit, culprit, result->bisection->culprits) {
        Charge charge = {culprit, gated_ratio(culprit->result), why_new(culprit->result)};
        g_ptr_array_add(blame.charges, g_memdup2(&charge, sizeof charge));
    }
    g_ptr_array_sort(blame.charges, largest_first);
    mark_undone(&blame, of_ends);
    g_ptr_array_sort(blame.charges, largest_first);
    Estimate charged = product_of(blame.charges);
    double rest = blame.total.value / charged.value;
    blame.explained =
        blame.total.value > 1 ? CLAMP(log(charged.value) / log(blame.total.value), 0, 1) : 0;
    /* With the culprits anywhere near the total, the gap is that between two measurements. */
    gboolean is_under =
        rest > blame.step && (result->bisection->has_creep || charged.value < blame.total.low);
    gboolean is_over = rest < 1 / blame.step && charged.low > blame.total.high;
    blame.rest = is_under || is_over ? rest : 1;
    return g_memdup2(&blame, sizeof blame);
}

void blame_free(Blame *blame)
{
    g_ptr_array_unref(blame->charges);
    g_free(blame);
}
