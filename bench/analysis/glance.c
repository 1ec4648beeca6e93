#include "glance.h"

#include <math.h>

/* A few rounds can happen to agree, so no round's noise is taken for less. */
constexpr double LEAST_SHARED_NOISE = 0.008;
constexpr double LEAST_ORDINARY_NOISE = 0.02;
/* For normal noise, a median's error in a mean's. */
constexpr double MEDIAN_INEFFICIENCY = 1.25;
constexpr double ERRORS_TO_BE_CLEAR = 2.5;
/* Of the size to be told: an error that more rounds are not worth lessening. */
constexpr double SMALL_ERROR = 0.15;

enum {
    LEAST_SHARED_ROUNDS = 4,
    LEAST_ORDINARY_ROUNDS = 6,
};

static Glance glance_at(const GArray *base, const GArray *arm, double least_noise)
{
    gsize count = MIN(base->len, arm->len);
    g_autofree double *values = g_new(double, count);
    for (gsize i = 0; i < count; i++)
        values[i] = log((double)times_at(arm, i) / (double)times_at(base, i));
    double change = estimate_between_ranks(values, count, 0, 0).value;
    double deviation = robust_deviation(values, count, change), noise = MAX(deviation, least_noise);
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
