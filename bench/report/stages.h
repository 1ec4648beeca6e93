/* The causes of the difference between two Pythons, in words and in --json. */
#pragma once

#include "../analysis/stages.h"
#include "../json.h"

/* Appends a sentence or two, if any stage stands out, to `sentences`, which must free them. */
void stages_conclude(const Stages *stages, GPtrArray *sentences);
/* Decref it. */
json_t *stages_to_json(const Stages *stages);
