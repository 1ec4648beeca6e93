/* Changes that only an installer carries out. Both sides would miss them alike. */
#pragma once

#include "sides.h"

/* Refuses a change to what the command uses and no build has made anew for each side: a dependency,
 * a script, the project's entry points, or the version of Python. */
gboolean dependencies_check(const Sides *sides, GError **error);
