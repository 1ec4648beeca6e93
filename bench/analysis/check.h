/* The verdict of a whole check, from its gates and its forbidden modules. */
#pragma once

#include "compare.h"

/* Regression if any gate is one or a forbidden module was loaded, pass if all were measured and
 * pass, else inconclusive. */
Verdict check_verdict(const Result *result);
/* The same, from what compare_arms returned with no metric. */
Verdict verdict_of_gates(const Result *result, const GPtrArray *comparisons);
/* For one command: not without gates or a base, nor once a forbidden module has failed it. */
gboolean check_needs_times(const Result *result);
