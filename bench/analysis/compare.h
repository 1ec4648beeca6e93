/* Which arms of a result are compared, and with what outcome. Comparisons point into their
 * results. Functions that return a GPtrArray give Comparisons; unref it. */
#pragma once

#include "../result/result.h"
#include "../stats/verdict.h"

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
    double limit; /* of a gate, as a ratio; otherwise 0 */
    Estimate ratio;
    Verdict verdict;
} Comparison;

const char *axis_name(Axis axis);

/* With no metric: the result's gates if it has any, and otherwise wall time. */
GPtrArray *compare_arms(const Result *result, const char *metric);
GPtrArray *compare_files(const Result *base, const Result *result, const char *metric);

/* Regression if any gate is one, pass if all were measured and pass, else inconclusive. */
Verdict check_verdict(const Result *result);

/* The stopping rule, for the arms of one scenario (NULL where the arms are commands). */
gboolean comparisons_are_settled(const Result *result, const char *scenario);
static inline guint least_rounds_for_verdict(const Result *result)
{
    return 12;
}
