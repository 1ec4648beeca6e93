/* How --json spells an estimate. */
#pragma once

#include "../json.h"
#include "../stats/interval.h"

/* Sets `key`, "low" and "high", leaving out what is not finite. */
static inline void json_set_estimate(json_t *object, const char *key, Estimate estimate)
{
    json_set_real(object, key, estimate.value);
    json_set_real(object, "low", estimate.low);
    json_set_real(object, "high", estimate.high);
}
