/* Reads hyperfine's exported JSON, of either schema, as unpaired samples of wall time. */
#pragma once

#include "../json.h"

gboolean hyperfine_recognize(const json_t *root);
/* Rewrites `root` in place as a startbench result. */
gboolean hyperfine_convert(json_t *root, GError **error);
