/* Changes in a history. Raw figures drift between jobs, so only ratios are judged. No I/O. */
#pragma once

#include "../stats/changes.h"
#include "../stats/verdict.h"

/* An arm against the reference that was measured in the same job. Equal texts are one pointer. */
typedef struct {
    const char *reference; /* nullptr, with only the host set, for an arm that had none or failed */
    const char *host;      /* its host_name, or nullptr */
    Estimate ratio;
    Verdict verdict;
    gboolean by_mean;
} Standing;

/* The Changes among an array of Standing, in order. A ratio depends on the processor too, so points
 * are compared only with those of the same host and reference. Unref it. */
GArray *trend_changes(const GArray *standings);
