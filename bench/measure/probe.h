/* Runs commands under the probe. */
#pragma once

#include "launcher.h"
#include "trace.h"

typedef struct Probe Probe;

/* A detailed probe also finds who asked for each import, and is too slow to be timed. */
Probe *probe_new(gboolean detailed, GError **error);
void probe_free(Probe *probe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Probe, probe_free)

/* Adds the probe to the command's environment. */
void probe_attach(const Probe *probe, Launch *launch);
/* What the last run logged; the log is then empty again. */
Trace *probe_collect(Probe *probe, const LaunchReply *reply, GError **error);

/* Runs a command's arm once, untimed, and records its "modules" and "importers". NULL if it is not
 * CPython 3.10 or later, or fails under the probe. */
Trace *probe_observe(Arm *arm, double timeout_s);
