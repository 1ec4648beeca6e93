/* Regressions in a history. Raw figures drift between jobs, so only ratios are judged. No I/O. */
#pragma once

#include "../stats/verdict.h"

/* An arm against the reference that was measured in the same job. */
typedef struct {
    const char *reference; /* nullptr, with only the host set, for an arm that had none */
    const char *host;      /* its host_name, or nullptr */
    Estimate ratio;
    Verdict verdict;
    gboolean by_mean;
} Standing;

typedef enum {
    REGRESSION_NONE,
    REGRESSION_GATE, /* the job's own gate said so */
    REGRESSION_MEAN, /* likewise, because of the mean */
    REGRESSION_STEP, /* the interval lies wholly above the previous one: same reference and host */
} Regression;

/* `previous` is nullptr at the first point. */
Regression trend_regression(const Standing *previous, const Standing *current);
