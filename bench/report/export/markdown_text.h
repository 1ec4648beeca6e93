/* Users' text in GitHub's Markdown, where it must never become markup, a link or a mention. */
#pragma once

#include <glib.h>

/* A code span that is fit for a table's cell. */
void markdown_append_cell(GString *out, const char *text);
/* A list item. Lines after the first become a code block. */
void markdown_append_item(GString *out, const char *text);
