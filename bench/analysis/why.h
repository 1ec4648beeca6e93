/* Where the time of one profiled arm goes, or where the difference between two comes from.
 * Each figure is a median of paired rounds. Medians do not add up, so each breakdown that covers
 * the whole start states its remainder. A Why points into its result. */
#pragma once

#include "../result/result.h"
#include "part.h"

typedef struct {
    const Arm *arm[2];
    Account *account[2];
    int sides;
    gboolean seeks_growth;  /* it follows a failed gate, and only a part that grew is a cause */
    Part whole;             /* from the samples without the probe, if there are any */
    Part outside_modules;   /* counts towards the breakdown by module */
    Estimate probe_cost[2]; /* as a ratio; its count is 0 without those samples */
    Breakdown answer;       /* parts of all kinds, which do not overlap */
    Breakdown exit;         /* of finalization, by activity */
    Breakdown by[PART_KINDS];
    double function_scale; /* takes out what perf's sampling added */
} Why;

/* nullptr unless the result has one or two commands, all with a profile. */
Why *why_new(const Result *result);
void why_free(Why *why);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Why, why_free)

/* Whether so few rounds could have shown any cause at all. */
gboolean why_has_enough_rounds(const Why *why);

enum {
    /* For a start that is not short. With the untimed runs, these take under 40 starts of each. */
    ROUNDS_FOR_ONE_COMMAND = 12,
    ROUNDS_FOR_TWO_COMMANDS = 15,
};

/* The stopping rules of `why`: by default, and within a budget that the user has set. */
gboolean why_is_settled(const Result *result, const char *scenario);
gboolean why_is_precise(const Result *result, const char *scenario);
/* That of the search for causes after a failed gate. */
gboolean why_has_found_cause(const Result *result, const char *scenario);
