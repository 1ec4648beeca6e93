/* What a start would save without each of its .pth and .start files. */
#pragma once

#include "../launcher/launch.h"
#include "../result/profile.h"

typedef struct {
    char *file;
    double own_ns;
    GPtrArray *imports; /* the names of the modules that nothing else needs */
    double imports_ns;
} PthCost;

/* The profile must have its import graph. */
PthCost *pth_cost_of(const Profile *profile, const char *file);
void pth_cost_free(PthCost *cost);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PthCost, pth_cost_free)

/* Profiles a few starts, and returns a PthCost for each file; none if that fails. Unref it. */
GPtrArray *pth_costs_measure(const Launch *launch);
