#include "savings.h"

#include "shared.h"
#include "summary.h"

#include <math.h>

/* Above this, the bias of shared rounds is more than the noise of ordinary ones. */
constexpr double LARGE_SAVING = 0.06;
constexpr double HALF_WIDTH_OF_PROMISE = 0.015;

enum {
    ROUNDS_FOR_SMALL_SAVING = 3,
    ROUNDS_FOR_LARGE_SAVING = 12,
    ROUNDS_FOR_PROMISE = 20,
};

static Estimate ratio_alone(const Arm *before, const Arm *after)
{
    return estimate_paired_ratio(series_values(arm_series(before, METRIC_WALL)),
                                 series_values(arm_series(after, METRIC_WALL)),
                                 MIN(arm_rounds(before), arm_rounds(after)), DEFAULT_ALPHA);
}

static gboolean have_shared(const Arm *before, const Arm *after)
{
    return before->shared_ns->len && after->shared_ns->len;
}

static Estimate ratio_shared(const GArray *before, const GArray *after)
{
    return shared_judge_change((SharedRounds){.base = before, .arm = after}).ratio;
}

static gboolean is_large(Estimate shared)
{
    return shared.value < 1 - LARGE_SAVING;
}

/* Shared rounds say sooner that a change pays. Only ordinary ones can size a large one. */
static Estimate ratio_between(const Arm *before, const Arm *after)
{
    Estimate alone = ratio_alone(before, after);
    if (!have_shared(before, after))
        return alone;
    Estimate shared = ratio_shared(before->shared_ns, after->shared_ns);
    if (!estimate_is_bounded(shared))
        return alone;
    if (!is_large(shared))
        return shared;
    if (alone.value < shared.low || alone.value > shared.high)
        return estimate_is_bounded(alone) && alone.high < 1 ? alone : shared;
    alone.low = MAX(alone.low, shared.low);
    alone.high = MIN(alone.high, shared.high);
    return alone;
}

Saving saving_between(const Arm *before, const Arm *after)
{
    Estimate ratio = ratio_between(before, after);
    double start_ns = arm_level(before, METRIC_WALL).value;
    Estimate ns = {
        .value = (1 - ratio.value) * start_ns,
        .low = (1 - ratio.high) * start_ns,
        .high = (1 - ratio.low) * start_ns,
        .count = ratio.count,
    };
    return (Saving){.ratio = ratio, .ns = ns};
}

static gboolean pays(Estimate ratio)
{
    return ratio.high < 1 && ratio.value <= 1 - LEAST_SAVING;
}

gboolean saving_pays(Saving saving)
{
    return pays(saving.ratio);
}

static int in_order(gconstpointer a, gconstpointer b)
{
    const Saving *left = *(Saving *const *)a, *right = *(Saving *const *)b;
    if (left->advice->standing != right->advice->standing)
        return left->advice->standing < right->advice->standing ? -1 : 1;
    return (left->ns.value < right->ns.value) - (left->ns.value > right->ns.value);
}

GPtrArray *savings_rank(const Result *result)
{
    GPtrArray *savings = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const Advice, advice, result->advice) {
        Saving saving = advice->before ? saving_between(advice->before, advice->after) : (Saving){};
        saving.advice = advice;
        g_ptr_array_add(savings, g_memdup2(&saving, sizeof saving));
    }
    g_ptr_array_sort(savings, in_order);
    return savings;
}

static gboolean is_decided(Estimate ratio)
{
    return pays(ratio) || ratio.low > 1 - LEAST_SAVING;
}

gboolean saving_is_decided(const Result *result, const char *scenario)
{
    return is_decided(ratio_shared(arm_series(result->arms->pdata[0], METRIC_WALL)->values,
                                   arm_series(result->arms->pdata[1], METRIC_WALL)->values));
}

gboolean saving_is_sized(const Result *result, const char *scenario)
{
    const Arm *before = result->arms->pdata[0], *after = result->arms->pdata[1];
    if (!have_shared(before, after))
        return is_decided(ratio_alone(before, after));
    Estimate shared = ratio_shared(before->shared_ns, after->shared_ns);
    if (!is_large(shared))
        return arm_rounds(after) >= ROUNDS_FOR_SMALL_SAVING && estimate_is_bounded(shared);
    return arm_rounds(after) >= ROUNDS_FOR_LARGE_SAVING;
}

gboolean saving_is_precise(const Result *result, const char *scenario)
{
    Estimate ratio = ratio_alone(result->arms->pdata[0], result->arms->pdata[1]);
    return ratio.count >= ROUNDS_FOR_PROMISE && ratio.high - ratio.low <= 2 * HALF_WIDTH_OF_PROMISE;
}
