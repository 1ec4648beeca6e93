/* What works on this host, and what would mislead about each interpreter. */
#pragma once

#include "bench.h"

typedef struct {
    char *subject; /* the host, or an interpreter */
    const char *topic;
    gboolean is_ok;
    Finding *finding;
} Diagnosis;

/* `pythons` are as typed; nullptr stands for python3. What does not work is a Diagnosis, and no
 * error. Returns them grouped by subject, in an array that owns them. Unref it. */
GPtrArray *doctor_run(Bench *bench, const char *const *pythons, GError **error);
