/* Changes that only a compiler or a packager carries out. Both sides would miss them alike. */
#pragma once

#include "sides.h"

/* Refuses a change that the command never reads, if the command runs something from outside its
 * side that is or may be made from it. */
gboolean compiled_check(const Sides *sides, GError **error);
