/* Calls scripts/prepare, which finds interpreters and builds and proves drivers. */
#pragma once

#include "../result/read.h"

/* Steals `request`, to which it adds the cache and the probe. Returns the answer; decref it.
 * The cache stays locked against trimming until cache_release. */
json_t *prepare_call(const char *verb, json_t *request, GError **error);
