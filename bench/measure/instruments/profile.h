/* An arm's profile: what the probe saw in each round. docs/results.md describes it. */
#pragma once

#include "../plan.h"
#include "places.h"

/* Makes `probed` run under the probe, and has both entries, which are of one arm, add to its
 * profile. `plain` may be nullptr. `places` must outlive them. */
gboolean profile_attach(Entry *plain, Entry *probed, Places *places, GError **error);

/* Adds one probed sample, which lasted `wall_ns`. */
void profile_add_trace(Arm *arm, const Trace *trace, Places *places, gint64 wall_ns);
/* Runs the command once, untimed, and adds every edge of its import graph. If that fails, the
 * profile has none. */
void profile_add_graph(Profile *profile, const Launch *launch, Places *places);
