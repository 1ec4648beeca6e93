/* A Python program whose start is measured. scripts/prepare/scenarios.py reads their files. */
#pragma once

#include "../launcher/launch.h"

typedef struct {
    char *name, *description;
    GPtrArray *launches; /* under stock, one for each interpreter of the run */
} Scenario;

/* An array that owns its Scenarios. */
GPtrArray *scenarios_new();
Scenario *scenarios_add(GPtrArray *scenarios, const char *name, const char *description);

/* The names of the shipped scenarios in order, or of those measured by default. Unref it. */
GPtrArray *scenarios_shipped(gboolean only_defaults);
