/* Finds the project's modules that a side took from elsewhere: from an editable install of any
 * checkout, or from an installed copy. */
#pragma once

#include "sides.h"

/* Puts the side's own folders for them in front of PYTHONPATH. FALSE if there was none to add. */
gboolean imports_redirect(const Sides *sides, Side *side);

/* Refuses a side that still takes one from elsewhere, or that lost a compiled module by it. */
gboolean imports_check(const Sides *sides, const Side *side, GError **error);
