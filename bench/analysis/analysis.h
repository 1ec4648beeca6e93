/* All estimates and verdicts of a result, computed once: the only input of a report.
 * An Analysis points into its result, which must outlive it and stay unchanged.
 * A stopping rule needs far less, and has cheap functions in stopping.h and why.h. */
#pragma once

#include "../stats/distribution.h"
#include "../stats/moments.h"
#include "blame.h"
#include "check.h"
#include "savings.h"
#include "stages.h"
#include "summary.h"
#include "why.h"

/* Which comparisons are wanted. All nullptr is the usual choice. */
typedef struct {
    const char *metric; /* nullptr for the gates if there are any, and otherwise wall time */
    const char *by;     /* the axis_name of the one axis of a matrix to keep, or nullptr for both */
} Selection;

typedef struct {
    char *metric;
    Estimate median;
    Moments moments;
} MetricFigures;

typedef struct {
    const Arm *arm;
    guint index;               /* in the result */
    const char *series_name;   /* matches it across results, and is no other arm's */
    NamedList *metrics;        /* MetricFigures; empty for an arm that was not measured */
    GArray *phases;            /* PhaseShare */
    Distribution distribution; /* of wall time, if it was measured */
} ArmFigures;

typedef struct {
    const Result *result;
    Selection selection;
    GPtrArray *arms;        /* ArmFigures, in the result's order */
    GPtrArray *comparisons; /* Comparison */
    Verdict verdict;        /* as check_verdict gives it; inconclusive without gates */
    Why *why;               /* nullptr unless the result has a breakdown */
    GPtrArray *savings;     /* Saving, ranked; nullptr unless the result has advice */
    Stages *stages;         /* nullptr unless it has the causes of a difference between Pythons */
    Blame *blame;           /* nullptr unless it has a bisection */
    GPtrArray *groups;      /* Analysis, of each command if the result is a check of several */

    GPtrArray *group_results;
    GStrv series_names;
    GHashTable *by_arm;
} Analysis;

/* `selection` may be nullptr. Its strings must outlive the Analysis. */
Analysis *analysis_new(const Result *result, const Selection *selection);
void analysis_free(Analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_free)

/* In these three, `arm` must be of the result. */
const ArmFigures *analysis_arm(const Analysis *analysis, const Arm *arm);
/* nullptr if the arm lacks the metric. */
const MetricFigures *analysis_metric(const Analysis *analysis, const Arm *arm, const char *metric);
/* `count` is 0 if the arm lacks the metric. */
Estimate analysis_median(const Analysis *analysis, const Arm *arm, const char *metric);
