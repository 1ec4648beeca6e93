/* The estimate and the verdict of one comparison: by its median, its mean and any shared rounds. */
#pragma once

#include "compare.h"

typedef struct {
    double alpha;
    guint gates; /* that share the error rate, if they are one-sided; otherwise 0 */
} Strictness;

/* Fills in a comparison that has its arms, its axis, its metric and any limit. */
void judge(Comparison *comparison, const Result *result, Strictness strictness);

typedef enum {
    ROUNDS_ORDINARY_ALONE,
    ROUNDS_ORDINARY, /* of a gate that has shared ones too */
    ROUNDS_SHARED,
} RoundsKind;

/* For one gate of a result with so many. */
ErrorRates error_rates_of_gate(guint gates, RoundsKind kind);
/* Whether shared rounds show a regression if, and only if, its causes bear them out (growth.h). */
gboolean regression_hangs_on_causes(SharedRounds rounds, double limit, ErrorRates rates);
/* With the margin that the profiles of `result` allow. */
SharedJudgement judge_shared_gate(const Result *result, SharedRounds rounds, double limit,
                                  ErrorRates rates);
SharedRounds comparison_shared_rounds(const Comparison *comparison);
