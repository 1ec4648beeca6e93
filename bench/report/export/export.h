/* A result in the formats that other tools read: docs/exports.md describes each. */
#pragma once

#include "../../analysis/analysis.h"

typedef struct Format Format;

/* `name` may be nullptr. The error lists the formats. */
const Format *export_find_format(const char *name, GError **error);

/* The names of all formats, with spaces between them. Free it. */
char *export_format_names();
/* Whether people read it on a page, so that it takes a result from result_read_without_homes. */
gboolean export_is_page(const Format *format);

/* Appends to `out`, or refuses a result that the format cannot hold. `analysis` is of the usual
 * selection. */
gboolean export_result(const Format *format, const Analysis *analysis, GString *out,
                       GError **error);
