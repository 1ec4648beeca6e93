/* An arm's "profile": what the probe saw in each round. docs/results.md describes it. */
#pragma once

#include "../result/result.h"
#include "trace.h"

/* Adds one probed sample, which lasted `wall_ns`. */
void profile_add_trace(Arm *arm, const Trace *trace, gint64 wall_ns);
/* Adds the wall time of the same round's sample without the probe. */
void profile_add_plain(Arm *arm, gint64 wall_ns);

/* parent[key], which is first made an empty object if it is missing. */
json_t *profile_section(json_t *parent, const char *key);
/* Sets position `round` of the list parent[key], or adds to it where a round has the part twice, as
 * when __main__ is also imported. In the rounds that lack one the part took 0 ns. */
void profile_set(json_t *parent, const char *key, gsize round, gint64 ns);
