/* The causes of a gate's regression between two Python commands: a few probed rounds, apart from
 * those that are timed. Where they cannot be had, the arms stay without profiles. */
#pragma once

#include "bench.h"

/* For a regression that stands whatever they show. The arms of `result` get the profiles. */
void causes_explain(Bench *bench, Result *result, const GPtrArray *subjects);
/* For one that shared rounds suspect. It goes on until growth.h has an answer. */
void causes_confirm(Bench *bench, Result *result, const GPtrArray *subjects);
