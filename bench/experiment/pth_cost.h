/* What a start would save without each of its .pth and .start files. */
#pragma once

#include "../launcher/launch.h"

typedef struct {
    char *file;
    double own_ns;
    GPtrArray *imports; /* the names of the modules that nothing else needs */
    double imports_ns;
} PthCost;

/* Profiles a few starts, and returns a PthCost for each file; none if that fails. Unref it. */
GPtrArray *pth_costs_measure(const Launch *launch);
