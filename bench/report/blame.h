/* What `bisect` found, for each kind of reader. The analysis must have a blame. */
#pragma once

#include "../analysis/analysis.h"
#include "../json.h"

/* These append to `sentences`, which must free them: the answer, and what else there is to know. */
void blame_conclude(const Analysis *analysis, GPtrArray *sentences);
void blame_details(const Analysis *analysis, GPtrArray *sentences);

/* Sets "culprits", "ranges", "skipped" and "bisection". */
void blame_summarize(const Analysis *analysis, json_t *summary);
