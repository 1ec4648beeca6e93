/* Figures of one arm. */
#pragma once

#include "../result/result.h"
#include "../stats/interval.h"

/* The median of a metric. `count` is 0 if the arm lacks it. */
Estimate arm_level(const Arm *arm, const char *metric);

typedef struct {
    char name[32];
    double ns, faults;
    GArray *counts; /* double, for each of the result's counters; NaN if the arm lacks it */
} PhaseShare;

/* A driver's phases in order, as PhaseShare; empty for any other arm. Unref it.
 * Medians do not add up, so these are means over the middle half of the samples by wall time. */
GArray *arm_phases(const Arm *arm, const NamedList *counters);
