/* Whether a build that started from a seed may have left a product stale. Each gives the reason, or
 * nullptr. Free it. */
#pragma once

#include "seed.h"

/* `idle` is what the build did when it had nothing to do. */
char *stale_by_steering(const Seed *seed, const Side *side, const Footprint *idle);
/* Once the side is built. */
char *stale_after_build(const Seed *seed, const Side *side, const Footprint *idle);
