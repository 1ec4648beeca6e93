/* Takes Drivers from their order to proven subjects. An arm that cannot be built or proven is set
 * aside, and is no error. */
#pragma once

#include "driver.h"

/* Builds them in one batch, and runs each under the watch. Each that passes gets its `subject`. */
gboolean trials_run(const GPtrArray *drivers, Result *result, GError **error);
/* After sampling: proves again each arm of the cell that has samples. */
gboolean trials_repeat(const Cell *cell, const GPtrArray *drivers, GError **error);
