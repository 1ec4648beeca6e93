/* Finds the project's modules that a side took from elsewhere: from an editable install of any
 * checkout, or from an installed copy. */
#pragma once

#include "distributions.h"

/* Puts the side's own folders for them in front of PYTHONPATH. FALSE if there was none to add. */
gboolean imports_redirect(const Sides *sides, Side *side);

/* Refuses a side that still takes one from elsewhere. */
gboolean imports_check(const Sides *sides, const Side *side, GError **error);
/* Whether the side has the source of this module. */
gboolean imports_have_twin(const Sides *sides, const Side *side, const ModuleFile *module);
