/* Pythons by scenarios by strategies. The arms of one scenario share rounds, and each is proven
 * before and after them. */
#pragma once

#include "../subject/prepare.h"
#include "bench.h"

typedef struct {
    Wanted wanted;
    const char *const *strategies; /* as typed; nullptr for the default ones */
    Linkage linkage;               /* LINKAGE_NONE to have it chosen */
    gboolean cold;
} Matrix;

/* An arm that fails or is skipped is part of the result, and no error. */
gboolean matrix_run(Bench *bench, const Matrix *matrix, Result *result, GError **error);
