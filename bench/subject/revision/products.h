/* Files that only a build adds to the project's package, such as an extension, a table or a
 * catalogue. A package often does without them in silence, and the change may be in what it lost.
 */
#pragma once

#include "sides.h"

/* Refuses a side that runs its sources in place of an installed package which has such a file. */
gboolean products_check(const Sides *sides, const Side *side, GError **error);
