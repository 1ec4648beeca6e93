/* Reads a driver's report (drivers/phases.h). */
#pragma once

#include "counters.h"

/* For a driver's entry. It must be added before the one for rusage. */
Instrument instrument_phases(Counters *counters);

/* Adds one sample's phases to the arm, between "exec" and "exit", so that their times add up to
 * its wall time and their faults to its faults. Call it before the sample's wall time is added.
 * After an error the arm's series are uneven, and it must be set aside. */
gboolean phases_add(Arm *arm, const GString *report, const LaunchReply *reply, GArray *counts,
                    GError **error);
