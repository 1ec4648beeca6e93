/* What --json prints, and what the dashboard draws: docs/commands.md describes it. */
#pragma once

#include "../analysis/compare.h"
#include "../json.h"

/* An empty summary; decref it. */
json_t *summary_new(void);
void summary_add_comparisons(json_t *summary, const GPtrArray *comparisons);
/* Adds the medians and phases of each arm, the result's warnings, and any breakdown. */
void summary_add_result(json_t *summary, const Result *result);

/* Sets `key`, "low" and "high", leaving out what is not finite. */
void summary_set_estimate(json_t *object, const char *key, Estimate estimate);
