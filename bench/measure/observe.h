/* One untimed run under the watch and the probe: the facts that levelling and proofs rest on. */
#pragma once

#include "instruments/probe.h"
#include "instruments/watch.h"

typedef struct {
    GError *failure; /* as launcher_run gives it; nullptr if the program ended as expected */
    Footprint *footprint;
    Trace *trace;             /* nullptr if it ran no CPython 3.10 or later */
    GString *output, *errors; /* the program's own text, which is for the terminal alone */
} Observation;

/* These return nullptr only where no run could be watched, or after an interrupt. */

/* Fails without the probe's log. */
Observation *observe(const Launch *launch, BytecodeWriting bytecode, GError **error);
/* For any command: where the probe cannot be had, or breaks the program, it goes without. */
Observation *observe_any(const Launch *launch, BytecodeWriting bytecode, GError **error);
/* The same, and the run fails at a write that the guard forbids. */
Observation *observe_guarded(const Launch *launch, BytecodeWriting bytecode, Guard guard,
                             GError **error);
/* Exactly one run, with the probe if that can be had. */
Observation *observe_once(const Launch *launch, BytecodeWriting bytecode, Guard guard,
                          GError **error);

void observation_free(Observation *observation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observation, observation_free)
