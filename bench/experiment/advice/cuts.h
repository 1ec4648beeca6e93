/* Chooses the sets of bindings to defer: those that are rid of most time for the fewest lines. */
#pragma once

#include "graph.h"

typedef struct {
    const GPtrArray *graphs;
    const bool *allowed;
    const bool *already; /* deferred before any of the cuts; or nullptr */
    double least_share;  /* that each cut must save, summed over the commands */
} Cutting;

/* Sets of bindings, in order: each is all that must go together to be rid of some module, and saves
 * its share on top of those before it. Unref it. */
GPtrArray *cuts_choose(const Cutting *cutting);
/* The share of their starts that the commands spend on what is loaded with these deferred. */
double cuts_remaining_share(const GPtrArray *graphs, const bool *deferred);
