/* Any commands against the first, until each change is known to 1%. */
#pragma once

#include "commands.h"

/* As with every experiment, an arm that fails is part of the result, and no error. */
gboolean compare_run(Bench *bench, const Commands *commands, Result *result, GError **error);

/* The rule for arms that are compared without a gate. */
StoppingRule compare_rule(const Result *result, double budget_s);
