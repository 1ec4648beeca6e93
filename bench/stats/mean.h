/* The ratio of two means in paired rounds, which sees the slow starts that a median ignores.
 * docs/method.md gives the reasons. No I/O. Every count must be at least 1. */
#pragma once

#include "interval.h"

typedef struct {
    Estimate ratio; /* sum(arm) / sum(base), with a confidence sequence */
    /* One value far from all others moves the ratio by about this much, so a margin of one
     * standard error takes it back, or doubles it. */
    double standard_error;
} MeanRatio;

/* The bounds are a normal-mixture confidence sequence for self-normalized sums (de la Pena; Howard
 * et al. 2021). They hold however often they are looked at and however heavy the tails, if the
 * noise is alike on both sides. A bound that the values cannot give is infinite. */
MeanRatio estimate_mean_ratio(const gint64 *base, const gint64 *arm, gsize count, double alpha);
