/* The breakdowns of `why`, for each kind of reader. */
#pragma once

#include "../../analysis/detail.h"
#include "../../analysis/removal.h"
#include "../../json.h"

/* tables.c. Without `all`, small parts are left out, or summed up in one row. */
void why_render(const Why *why, gboolean all, gboolean colour, GString *out);

/* tree.c: the imports of one side. */
void why_render_tree(const Why *why, int side, gboolean all, gboolean colour, GString *out);

/* json.c: the "causes" and the "why" of --json. Decref them. */
json_t *why_causes_to_json(const Why *why);
json_t *why_to_json(const Why *why);
/* The sentences of why_conclude. */
json_t *why_answer_to_json(const Why *why);

/* answer.c. Appends a sentence for each of the main causes to `sentences`, which must free them. */
void why_conclude(const Why *why, GPtrArray *sentences);

/* words.c */

/* A phase or an activity in words; a part of another kind by its name. */
const char *why_label(const Part *part);
/* The rest return what is to be freed. */

/* In ms, for a table: signed for a difference. */
char *why_amount_text(const Why *why, double ns);
char *why_interval_text(const Why *why, Estimate amount);
/* In ms, for a sentence: no more digits than noise leaves, and no sign. */
char *why_size_text(double ns);
/* "1 module" or "1,412 modules" */
char *why_count_text(double count, const char *plural);
/* "0.9.0 to 0.10.0", or one version, or "" */
char *why_versions_text(const Why *why, const Part *distribution);
