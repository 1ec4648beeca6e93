/* Runs commands under the probe, and collects its log. */
#pragma once

#include "../../../drivers/probe/record.h"
#include "../../launcher/launcher.h"
#include "trace.h"

typedef struct Probe Probe;

/* For timed runs. */
Probe *probe_new(GError **error);
/* Also finds how each module arrived and who asked for it, and is too slow to be timed. */
Probe *probe_new_detailed(BytecodeWriting bytecode, GError **error);
/* A detailed one that also logs each request for a module that is loaded already. */
Probe *probe_new_for_graph(GError **error);
void probe_free(Probe *probe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Probe, probe_free)

/* Adds the probe to the command's environment. */
void probe_attach(const Probe *probe, Launch *launch);
/* What the last run logged; the log is then empty again. */
Trace *probe_collect(Probe *probe, const LaunchReply *reply, GError **error);
