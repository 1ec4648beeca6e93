/* Time by C function, from rounds of their own under perf, which slows what it samples. */
#pragma once

#include "rounds.h"

/* Adds "functions" to the profile of each arm, all of which must be ok. `file` is for perf's data.
 * `wall_ns` is about how long one start takes. */
gboolean functions_measure(Result *result, const RoundsSettings *settings, gint64 wall_ns,
                           const char *file, GError **error);
