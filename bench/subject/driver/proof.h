/* Judges a watched run: did the arm keep to its strategy, and behave as the real executable did?
 * An arm that did not is set aside as failed. FALSE means only that no run could be watched. */
#pragma once

#include "driver.h"

/* `seen` is a run of the driver's launch. */
gboolean proof_judge_driver(const Driver *driver, const Observation *seen, GError **error);
/* Runs stock once more, which must load what it first did, and in the same way. */
gboolean proof_repeat_stock(const Cell *cell, GError **error);
