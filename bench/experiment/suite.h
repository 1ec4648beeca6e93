/* One check of several commands, each against itself in the base, under one error rate. */
#pragma once

#include "commands.h"

/* As gate_run, for each of the commands' texts in turn. The arms of each become a group of the
 * result. If one is refused, its group is one failed arm, and the others go on. */
gboolean suite_run(Bench *bench, const Commands *commands, Result *result, GError **error);
