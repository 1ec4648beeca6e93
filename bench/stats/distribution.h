/* The shape of one series of samples. No I/O. */
#pragma once

#include <glib.h>

enum {
    MAX_BINS = 30
};

/* `bins` equal bins run from `start` to `end`. One stalled sample would squeeze all others into
 * one bin, so those over three interquartile ranges above the third quartile count as `beyond`. */
typedef struct {
    double start, end, most;
    double first_quartile, third_quartile;
    guint bins, counts[MAX_BINS], beyond;
} Distribution;

/* `count` must be at least 1. */
Distribution distribution_of(const gint64 *samples, gsize count);
