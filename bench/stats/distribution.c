#include "distribution.h"

#include "interval.h"

#include <math.h>

constexpr double FENCE_RANGES = 3;

static void find_extent(Distribution *shape, double *values, gsize count)
{
    shape->first_quartile = select_rank(values, count, count / 4);
    shape->third_quartile = select_rank(values, count, count - 1 - count / 4);
    double fence =
        shape->third_quartile + FENCE_RANGES * (shape->third_quartile - shape->first_quartile);
    shape->start = shape->end = shape->most = shape->first_quartile;
    for (gsize i = 0; i < count; i++) {
        shape->start = MIN(shape->start, values[i]);
        shape->most = MAX(shape->most, values[i]);
        if (values[i] <= fence)
            shape->end = MAX(shape->end, values[i]);
    }
}

Distribution distribution_of(const gint64 *samples, gsize count)
{
    g_autofree double *values = g_new(double, count);
    for (gsize i = 0; i < count; i++)
        values[i] = (double)samples[i];
    Distribution shape = {};
    find_extent(&shape, values, count);

    double span = shape.end - shape.start;
    /* Rice's rule. */
    shape.bins = span > 0 ? MIN((guint)ceil(2 * cbrt((double)count)), MAX_BINS) : 1;
    for (gsize i = 0; i < count; i++) {
        if (values[i] > shape.end) {
            shape.beyond++;
        } else {
            guint bin = span > 0 ? (guint)((values[i] - shape.start) / span * shape.bins) : 0;
            shape.counts[MIN(bin, shape.bins - 1)]++;
        }
    }
    return shape;
}
