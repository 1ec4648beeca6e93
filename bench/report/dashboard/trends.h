/* What is kept of every result of a history: a point for each comparison, and one for each arm
 * that is compared with nothing. Results may be added in any order. */
#pragma once

#include "../../analysis/analysis.h"
#include "../../json.h"

/* A result's place in the history. */
typedef struct {
    gint64 created_us; /* G_MININT64 if it has no date */
    guint index;       /* in the order of reading, which breaks ties */
} Moment;

int moment_compare(Moment left, Moment right);

typedef struct Trends Trends;

Trends *trends_new();
void trends_free(Trends *trends);
void trends_add(Trends *trends, const Analysis *analysis, Moment moment);

/* A list of the trends that have two points or a regression; decref it. Each is
 *   {"series", "label", "metric", "by",
 *    "points": [[index of the result, median, the reference's median, ratio, low, high]],
 *    "events": [{"point", "reference", "host", "regression", "added", "removed"}]}
 * A point with no reference ends after its median. An event has "reference" where that changes,
 * and "host", as {"before", "now"}, where that does. */
json_t *trends_to_json(Trends *trends);
