/* A quick comparison of two commits, which only steers a search. */
#pragma once

#include "compare.h"

typedef struct {
    double change, error; /* the logarithm of the ratio, and its standard error */
} Glance;

/* Of a result with two measured arms. */
Glance glance_of(const Result *result);
/* Stopping rules for one, whose gate on wall time has the size that it is to tell from less: of
 * ordinary rounds, and of the stand-ins of shared ones. */
gboolean glance_is_settled(const Result *result, const char *scenario);
gboolean shared_glance_is_settled(const Result *result, const char *scenario);
