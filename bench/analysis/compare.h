/* Which arms of a result are compared, and with what outcome. Comparisons point into their
 * results. Functions that return a GPtrArray give Comparisons; unref it. */
#pragma once

#include "shared.h"

typedef enum {
    AXIS_STRATEGY, /* against the result's base strategy, on one python and scenario */
    AXIS_PYTHON,   /* against the first python, on one scenario and strategy */
    AXIS_COMMAND,  /* against the first command */
    AXIS_FILE,     /* against the same arm of another result */
} Axis;

typedef struct {
    const Arm *base, *arm;
    Axis axis;
    const char *metric;
    gboolean paired;
    double limit;   /* of a gate, as a ratio; otherwise 0 */
    Estimate ratio; /* by the median */
    /* Of paired gates and commands; otherwise the count of its ratio is 0. */
    MeanRatio mean;
    /* The median of arm less base, in the metric's unit; otherwise its count is 0. */
    Estimate difference;
    Verdict verdict;
    gboolean by_mean;       /* the mean overruled the median's verdict, or withholds it */
    gboolean is_shared;     /* `ratio` and `mean` come from rounds on a shared CPU */
    gboolean times_mislead; /* those of the few ordinary rounds would contradict that ratio */
    gboolean is_unlike;     /* of two Pythons: only one arm pays for an unused deep-freeze */
    gboolean is_superseded; /* so, and the result also compares them fairly; it is then not shown */
} Comparison;

/* 3.11 and 3.12 load, ready and free their deep-frozen code even where a driver serves other code.
 */
gboolean arm_pays_for_unused_deep_freeze(const Arm *arm);

const char *axis_name(Axis axis);

/* With no metric: the result's gates if it has any, and otherwise wall time. */
GPtrArray *compare_arms(const Result *result, const char *metric);
/* The same for the arms of one scenario, or with nullptr for all. */
GPtrArray *compare_scenario(const Result *result, const char *scenario);
GPtrArray *compare_files(const Result *base, const Result *result, const char *metric);
/* Sets `difference` if the comparison is of paired, ordinary rounds. No verdict needs it. */
void comparison_add_difference(Comparison *comparison);

/* Any one of them can fail the check, so they share its error rate (Bonferroni). */
guint count_gates(const Result *result);
/* The ordinary rounds that every verdict needs. It depends on the gates and the count of arms, so
 * set those first. */
guint least_rounds_for_verdict(const Result *result);
