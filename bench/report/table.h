/* An aligned table of text. */
#pragma once

#include "../stats/verdict.h"

typedef struct Table Table;

Table *table_new();
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Headings are separated by '|'; one that starts with '>' is of a right-aligned column. */
void table_add_columns(Table *table, const char *headings);
/* One column, whatever its heading holds. */
void table_add_column(Table *table, const char *heading, gboolean right);

void table_start_row(Table *table);
void table_add(Table *table, const char *text);
/* Frees `text`. */
void table_take(Table *table, char *text);
void table_add_verdict(Table *table, Verdict verdict);

/* Appends the title, the table and an empty line; nothing if it has no rows. */
void table_render(const Table *table, const char *title, gboolean colour, GString *out);
