/* Means and extremes, for formats that require them. No verdict rests on these. */
#pragma once

#include "../result/result.h"

typedef struct {
    double mean, min, max;
    double deviation; /* the sample standard deviation; NAN for a single value */
} Moments;

Moments series_moments(const Series *series);
