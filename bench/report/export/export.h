/* A result in the formats that other tools read: docs/exports.md describes each. */
#pragma once

#include "../../result/result.h"

typedef struct Format Format;

/* `name` may be NULL. The error lists the formats. */
const Format *export_find_format(const char *name, GError **error);

/* Appends to `out`, or refuses a result that the format cannot hold. */
gboolean export_result(const Format *format, const Result *result, GString *out, GError **error);
