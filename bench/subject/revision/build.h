/* --build: runs in a side, under a watch that keeps it out of all that is the user's. */
#pragma once

#include "sides.h"

/* Sets the side's `build` and `venv`. */
gboolean build_side(const Sides *sides, Side *side, GError **error);

/* The code of its error where the products of an earlier build would not do. The side is then to be
 * copied and built again. */
enum {
    BUILD_NEEDS_FRESH_COPY = 100
};
