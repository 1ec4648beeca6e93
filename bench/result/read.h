/* The reader's parts. result.h declares the reader of files. */
#pragma once

#include "../json.h"
#include "result.h"

/* These read what validate.h has passed. A value of the wrong type counts as missing. */

/* read_provenance.c: every top-level key but format, version and arms. */
void read_provenance(json_t *root, Result *result);
/* read_profile.c: a list of nanoseconds, by round. */
void read_times(const json_t *list, GArray *times);
/* read_profile.c. Free it. */
Profile *read_profile(json_t *object);
/* read_advice.c. `list` may be nullptr. */
void read_advice(const json_t *list, Result *result);

/* These two check what they read. */

/* read.c */
Result *result_from_json(json_t *root, GError **error);
/* read_bisection.c. `object` may be nullptr. */
gboolean read_bisection(json_t *object, Result *result, GError **error);
