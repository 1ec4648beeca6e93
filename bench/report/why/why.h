/* The breakdowns of `why`, for each kind of reader. */
#pragma once

#include "../../analysis/why.h"
#include "../../json.h"

/* tables.c. Without `all`, small parts are summed up in one row. */
void why_render(const Why *why, gboolean all, gboolean colour, GString *out);

/* tree.c: the imports of one side. */
void why_render_tree(const Why *why, int side, gboolean all, gboolean colour, GString *out);

/* json.c: the "causes" and the "why" of --json. Decref them. */
json_t *why_causes_to_json(const Why *why);
json_t *why_to_json(const Why *why);

/* words.c */

/* Appends strings to `sentences`, which must free them. */
void why_conclude(const Why *why, GPtrArray *sentences);
/* A phase in words; a part of another kind by its name. */
const char *why_label(PartKind kind, const Part *part);
/* In ms: signed for a difference. Free it. */
char *why_amount_text(const Why *why, double ns);
char *why_interval_text(const Why *why, Estimate amount);
