/* --build: runs in a side, under a watch that keeps it out of all that is the user's. */
#pragma once

#include "sides.h"

/* Sets the side's `build` and `venv`. */
gboolean build_side(const Sides *sides, Side *side, GError **error);
