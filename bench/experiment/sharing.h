/* Shared rounds (measure/lanes.h) for two commands, where the facts allow them. The first ordinary
 * rounds show which clock, if any, accounts for a start. */
#pragma once

#include "../measure/lanes.h"
#include "bench.h"

typedef struct Sharing Sharing;

/* Adds an interlude to a plan that has its entries. Returns nullptr if the subjects cannot share.
 * The bench, the plan and the measurement must outlive it. */
Sharing *sharing_attach(Bench *bench, Plan *plan, const GPtrArray *subjects,
                        const Measurement *measurement);
void sharing_free(Sharing *sharing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sharing, sharing_free)

/* How many pairs of two measured subjects may run at once, for the memory that they take. */
guint sharing_pairs_that_fit(const GPtrArray *subjects);
