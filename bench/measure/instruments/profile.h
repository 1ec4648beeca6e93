/* An arm's profile: what the probe saw in each round. docs/results.md describes it. */
#pragma once

#include "../plan.h"
#include "trace.h"

/* Makes `probed` run under the probe, and has both entries, which are of one arm, add to its
 * profile. `plain` may be NULL. */
gboolean profile_attach(Entry *plain, Entry *probed, GError **error);

/* Adds one probed sample, which lasted `wall_ns`. */
void profile_add_trace(Arm *arm, const Trace *trace, gint64 wall_ns);
