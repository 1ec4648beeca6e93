/* The one loop that runs rounds. It knows nothing of processes or of real time, so that tests can
 * give it a sampler and a clock of their own. */
#pragma once

#include "plan.h"

/* Each function is given `state`. */
typedef struct {
    void *state;
    /* Optional. Called before each round, with the entries in that round's order. */
    void (*begin_round)(void *state, GPtrArray *entries, guint round);
    /* Adds one sample to the entry's arm. The error continues the words "the program". */
    gboolean (*take)(void *state, Entry *entry, guint round, GError **error);
    double (*now_s)(void *state);
    /* It takes so many rounds together, and all of them are to count. 0 is as 1. */
    guint rounds_at_once;
} Sampler;

void shuffle(GPtrArray *items, GRand *random);

/* The `now_s` of a sampler of real processes. */
double real_now_s(void *state);

typedef struct {
    StopReason stopped;
    guint rounds; /* that were finished */
} Outcome;

/* Samples every entry whose arm is ok, in a newly shuffled order each round. An arm whose sample
 * fails is set aside as failed. After an interrupt, the arms hold the finished rounds. */
Outcome rounds_run(Plan *plan, const Sampler *sampler, GRand *random);
