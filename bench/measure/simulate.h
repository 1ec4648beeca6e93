/* Instruction counts from valgrind's simulator, for hosts that have no counters. */
#pragma once

#include "../result/result.h"

gboolean simulate_is_possible(GError **error);
/* Adds one count to the arm's METRIC_SIMULATED, of the command and all of its children, or
 * fails if any of their work cannot be counted. `scratch` is an empty folder, and is left so. */
gboolean simulate_once(Arm *arm, const char *scratch, double timeout_s, GError **error);
