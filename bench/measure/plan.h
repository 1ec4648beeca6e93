/* What the round loop is to do: which samples make a round, and when to stop. */
#pragma once

#include "instrument.h"

/* One sample of each round. An arm may have several, such as one with the probe and one without. */
typedef struct {
    Arm *arm;
    Launch *launch;       /* its own copy */
    GArray *instruments;  /* Instrument; they record in the order in which they were added */
    gboolean is_unpadded; /* its environment stays the same from round to round */
} Entry;

typedef struct {
    guint most_rounds; /* 0 is no limit */
    double budget_s;   /* 0 is none */
    /* Past the budget, `least_rounds` are taken whatever they cost, and `wanted_rounds` for up to
     * two minutes in all. */
    guint least_rounds;
    guint wanted_rounds;
    /* nullptr to go on until one of the limits. */
    gboolean (*is_settled)(const Result *result, const char *scenario);
} StoppingRule;

/* Called after each round, with the share of the rounds or of the time that is used up. */
typedef void (*Progress)(const char *label, guint round, double share);

enum {
    ROUNDS_IN_BLOCK = 32
};

typedef struct {
    Result *result;       /* which holds the arms */
    const char *scenario; /* of the arms; nullptr where they are commands */
    const char *label;    /* for `progress`; nullptr for plain commands */
    GPtrArray *entries;   /* Entry; nullptr until one is added */
    StoppingRule rule;
    gboolean is_unpadded; /* as are the entries that it gets */
    Progress progress;    /* or nullptr */
    /* Optional. Called with `refresh_state` between blocks of ROUNDS_IN_BLOCK rounds. */
    void (*refresh)(void *state);
    void *refresh_state;
    /* Optional. Called with `interlude_state` after each round, and may run rounds of another kind,
     * whose time counts towards the budget. */
    void (*interlude)(void *state, guint rounds_done);
    void *interlude_state;
} Plan;

/* Copies `launch`. */
Entry *plan_add_entry(Plan *plan, Arm *arm, const Launch *launch);
/* The entry now owns the instrument. */
void entry_add_instrument(Entry *entry, Instrument instrument);
/* Has each of its instruments record the sample. */
gboolean entry_record(const Entry *entry, const Sample *sample, GError **error);
/* The environment's size moves the stack, and with it the time. So each round has padding of its
 * own, which is the same for all of its samples. Free it. */
char *padding_new(GRand *random);
void padding_apply(const char *padding, Launch *launch);

void plan_clear(Plan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)
