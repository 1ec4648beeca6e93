/* How far the culprits of a bisection explain the change between its ends. A Blame points into its
 * result. */
#pragma once

#include "compare.h"
#include "why.h"

typedef struct {
    const Culprit *culprit;
    Estimate ratio;
    Why *why; /* or nullptr */
    gboolean
        is_undone; /* the steps add up to too much, and its cause does not show between the ends */
} Charge;

typedef struct {
    Estimate total;     /* its count is 0 if the ends were not measured */
    Verdict of_ends;    /* by the limit */
    double limit;       /* as a ratio */
    double step;        /* the smallest that was looked for, as a ratio */
    GPtrArray *charges; /* Charge, the largest first, but those that were undone last */
    double explained;   /* the share of the total, from 0 to 1 */
    double rest;        /* the ratio that they leave, under 1 after speed-ups; 1 within the noise */
} Blame;

/* nullptr unless the result has a bisection. `of_ends` is its Why, or nullptr. */
Blame *blame_new(const Result *result, const Why *of_ends);
void blame_free(Blame *blame);

/* Of a result with one gate. */
Estimate gated_ratio(const Result *result);
