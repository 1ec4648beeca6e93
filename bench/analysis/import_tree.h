/* The modules of one side of a Why, each under the import that was under way. */
#pragma once

#include "why.h"

typedef struct {
    const Part *module;
    int depth;       /* from 0 */
    double total_ns; /* its own median, and those of all below it */
} TreeRow;

/* TreeRow, depth first, and among siblings the costliest first. Modules on a cycle, as a damaged
 * file may hold, are left out. Unref it. */
GArray *import_tree(const Why *why, int side);
