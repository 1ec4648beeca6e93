/* Means and extremes, for formats that require them. No verdict rests on these. */
#pragma once

#include <glib.h>

typedef struct {
    double mean, min, max;
    double deviation; /* the sample standard deviation; NAN for a single value */
} Moments;

/* `count` must be at least 1. */
Moments moments_of(const gint64 *values, gsize count);
