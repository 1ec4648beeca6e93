/* A driver's phases, reported as one line of JSON when the process ends:
 *
 *   {"start_ns":…,"start_faults":…,"phases":[{"name":"core","ns":…,"faults":…},…]}
 *
 * `start_ns` is CLOCK_MONOTONIC on entering main. What comes before it (exec) and after the last
 * phase (exit) only the parent can time. The line goes to REPORT_FD if that is a memory file, as
 * under startbench, and otherwise to stderr.
 *
 * Where descriptors of performance counters wait in the socket COUNTERS_FD, each "faults" is
 * followed by their "counts", as `"start_counts":[…]` and `"counts":[…]`. */
#pragma once

#include "phase_names.h"

enum {
    REPORT_FD = 57,
    COUNTERS_FD = 58,
    MAX_COUNTERS = 36,
};

void phases_start(Phase first);
/* Ends the current phase. */
void phase_begin(Phase phase);
