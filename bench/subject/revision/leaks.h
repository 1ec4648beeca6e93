/* Finds the project's files that a side read from outside its copy, in any language. */
#pragma once

#include "sides.h"

/* Refuses a side whose last run read the working tree, an installed copy of a file of the project,
 * or what the other side's build wrote. */
gboolean leaks_check(const Sides *sides, const Side *side, GError **error);
