/* An arm's "profile": what the probe saw in each round. docs/results.md describes it. */
#pragma once

#include "../result/result.h"
#include "trace.h"

/* Adds one probed sample, which lasted `wall_ns`. */
void profile_add_trace(Arm *arm, const Trace *trace, gint64 wall_ns);
/* Adds the wall time of the same round's sample without the probe. */
void profile_add_plain(Arm *arm, gint64 wall_ns);
