/* The sampler that starts all samples of a round at once, each on a core of its own. */
#pragma once

#include "rounds.h"

#include <sched.h>

/* `cores` has a CPU for each entry. Of an instrument, only `record` is called. */
Outcome abreast_run(const cpu_set_t *cores, Plan *plan, GRand *random);
