/* Change points in a series of noisy levels. It is cut into flat and sloping pieces by optimal
 * partitioning (Jackson and others, 2005). docs/dashboard.md gives the reasons. */
#pragma once

#include <glib.h>

typedef struct {
    gsize before,
        after; /* the last point that is plainly at the old level, and the first at the new */
    double size;
    gboolean is_gradual;
} Change;

/* `values` are logarithms, and `errors` their standard errors within one job, which may be
 * infinite. With no change, the chance that any is found is about `alpha` at most. Unref it. */
GArray *changes_find(const double *values, const double *errors, gsize count, double alpha);
