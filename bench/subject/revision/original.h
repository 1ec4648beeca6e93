/* Holds the working tree's copy against the working tree itself. */
#pragma once

#include "sides.h"

/* Runs the command as the user does, but only until it would connect, or write anything but a log.
 * Refuses if it then reads a file of the checkout that it has no use for in the copy. */
gboolean original_check(const Sides *sides, GError **error);
