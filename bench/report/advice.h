/* What `advise` found, for each kind of reader. The analysis must have savings. */
#pragma once

#include "../analysis/analysis.h"
#include "../json.h"

/* These append to `sentences`, which must free them. */
void advice_conclude(const Analysis *analysis, GPtrArray *sentences);
/* One for each piece of advice, and then what the patch saves. */
void advice_list(const Analysis *analysis, GPtrArray *sentences);

void advice_render(const Analysis *analysis, GString *out);
/* Sets "advice", "bounds", "dropped" and "together". */
void advice_summarize(const Analysis *analysis, json_t *summary);
