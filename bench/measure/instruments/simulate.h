/* Instruction counts from valgrind's simulator, for hosts that have no counters. */
#pragma once

#include "../plan.h"

gboolean simulate_is_possible(GError **error);
/* Makes the entry run under valgrind. Each sample adds to the arm's METRIC_SIMULATED the count of
 * the command and all of its children, or fails if any of their work cannot be counted. `scratch`
 * is an empty folder for this entry alone. */
gboolean simulate_attach(Entry *entry, const char *scratch, GError **error);
