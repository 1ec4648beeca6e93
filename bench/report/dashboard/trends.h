/* What is kept of every result of a history: a point for each comparison, one for each arm that is
 * compared with nothing, and one for each that failed. Results may be added in any order. */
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
/* `keys` are those of series.h. */
void trends_add(Trends *trends, const Analysis *analysis, const GStrv keys, Moment moment);

/* A list of the trends that have two points or a regression; decref it. Each is
 *   {"series", "label", "metric", "by", "command", if it can be given to bisect,
 *    "points": [[index of the result, median, the reference's median, ratio, low, high]],
 *    "events": [{"point", "reference", "host", "failed", "regression", "change", "added",
 * "removed"}]} A point with no reference ends after its median, and one that failed after its
 * index. An event has "reference" where that changes, and "host", as {"before", "now"}, where that
 * does. A "change" is
 * {"ratio", "since": a point, "gradual"}. */
json_t *trends_to_json(Trends *trends);
