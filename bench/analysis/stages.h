/* Why one Python starts slower than another. Versions differ a little in every module, so a start
 * is divided by the kind of work, and each moment belongs to one stage. */
#pragma once

#include "../result/result.h"
#include "../stats/interval.h"

typedef struct {
    const char *name;
    Estimate added_ns; /* by the second arm */
    gboolean significant;
} Stage;

typedef struct {
    const Arm *arm[2];
    GArray *each; /* Stage, the largest increase first; they share one error rate */
} Stages;

/* nullptr unless the result is a matrix in which exactly two arms have a profile. */
Stages *stages_new(const Result *result);
void stages_free(Stages *stages);
