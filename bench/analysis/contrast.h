/* A figure that the user derives from several series of one result, such as a difference of
 * differences. It is worked out within each round, so its interval holds the stated coverage, which
 * one that is combined from separate intervals does not. docs/results.md gives the notation. */
#pragma once

#include "../result/result.h"
#include "../stats/interval.h"

typedef struct {
    const char *expression; /* such as "@3 - @2" or "@1 - @2 over @1 - @3" */
    double alpha;
    Estimate median; /* over the rounds */
} Contrast;

/* Sets `median`. It is an error to name series that shared no rounds. */
gboolean contrast_estimate(const Result *result, Contrast *contrast, GError **error);
