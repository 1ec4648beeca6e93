/* Figures of one arm. */
#pragma once

#include "../result/result.h"
#include "../stats/interval.h"

/* The median of a metric. `count` is 0 if the arm lacks it. */
Estimate arm_level(const Arm *arm, const char *metric);

typedef struct {
    char name[32];
    double ns, faults;
} PhaseShare;

/* A driver's phases in order, as PhaseShare; empty for any other arm. Unref it.
 * Medians do not add up, so these are means over the middle half of the samples by wall time. */
GArray *arm_phases(const Arm *arm);
/* The same mean of an event's count in a phase; NaN if the arm lacks it. */
double arm_phase_count(const Arm *arm, const char *phase, const char *event);
