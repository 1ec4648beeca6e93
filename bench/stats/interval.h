/* Medians with intervals that stay valid however often they are looked at. No I/O.
 * docs/method.md gives the reasons. Every count must be at least 1. */
#pragma once

#include <glib.h>

constexpr double DEFAULT_ALPHA = 0.05;

/* With too few values for an interval, `low` and `high` are infinite. */
typedef struct {
    double value, low, high;
    gsize count;
} Estimate;

gboolean estimate_is_bounded(Estimate estimate);

/* The interval runs from the k-th smallest of `count` values to the k-th largest; 0 is none. */
gsize interval_rank(gsize count, double alpha);

/* The least count that has an interval. */
gsize interval_least_count(double alpha);

/* Reorders `values` so that position `rank` (from 0) holds what sorting would put there. */
double select_rank(double *values, gsize count, gsize rank);
/* The standard deviation that the median distance from `centre` implies. Overwrites the values. */
double robust_deviation(double *values, gsize count, double centre);

/* Reorders `values`. */
Estimate estimate_median(double *values, gsize count, double alpha);
/* The median, between the values that have these ranks from either end; 0 is no bound. Reorders
 * `values`. */
Estimate estimate_between_ranks(double *values, gsize count, gsize low_rank, gsize high_rank);
/* The same for `stored` values and as many zeros as make `count`, at no cost for the zeros. */
Estimate estimate_padded_median(double *values, gsize stored, gsize count, double alpha);
Estimate estimate_level(const gint64 *values, gsize count, double alpha);
/* Each arm[i] / base[i]. Free it. */
double *paired_ratios(const gint64 *base, const gint64 *arm, gsize count);
/* Their median. */
Estimate estimate_paired_ratio(const gint64 *base, const gint64 *arm, gsize count, double alpha);
/* The median of arm[i] - base[i]. */
Estimate estimate_paired_difference(const gint64 *base, const gint64 *arm, gsize count,
                                    double alpha);
/* The ratio of two medians, for samples that share no rounds. */
Estimate estimate_unpaired_ratio(const gint64 *base, gsize base_count, const gint64 *arm,
                                 gsize arm_count, double alpha);
