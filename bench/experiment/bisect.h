/* Finds the commits that made a command slower. */
#pragma once

#include "commands.h"

/* `range` is GOOD..BAD as typed, and `commands` has one text and no revisions. The result must have
 * a gate on wall time. It gets the ends as its arms, and a bisection. */
gboolean bisect_run(Bench *bench, const char *range, const Commands *commands, Result *result,
                    GError **error);
