/* Where the time of one command goes, or where the difference between two comes from. */
#pragma once

#include "commands.h"

typedef struct {
    Commands commands;
    Flag functions; /* whether to take rounds under perf; by default, for a short start */
} Explanation;

gboolean explain_run(Bench *bench, const Explanation *explanation, Result *result, GError **error);
