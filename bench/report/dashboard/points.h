/* The points of one trend, and their form on the page (trends.h). */
#pragma once

#include "../../analysis/trend.h"
#include "module_sets.h"
#include "trends.h"

/* Equal texts are one pointer. */
typedef struct {
    Moment moment;
    const char *series, *label; /* with their folders */
    const char *commit;         /* or nullptr */
    const char *failure;        /* or nullptr */
    gboolean is_command;        /* its series is the text of one */
    Standing standing;
    double median, reference_median;
    ModuleSet *modules;
} Point;

/* Sets "points" and "events" from an array of Point in order. */
void points_to_json(const GArray *points, json_t *trend);
