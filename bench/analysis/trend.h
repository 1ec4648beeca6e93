/* Regressions in a history. Raw figures drift between jobs, so only ratios are judged. No I/O. */
#pragma once

#include "../stats/verdict.h"

/* An arm against the reference that was measured in the same job. */
typedef struct {
    const char *reference; /* NULL, with nothing else set, for an arm that had none */
    Estimate ratio;
    Verdict verdict;
} Standing;

typedef enum {
    REGRESSION_NONE,
    REGRESSION_GATE, /* the job's own gate said so */
    REGRESSION_STEP, /* the interval lies wholly above the previous one, of the same reference */
} Regression;

/* `previous` is NULL at the first point. */
Regression trend_regression(const Standing *previous, const Standing *current);
