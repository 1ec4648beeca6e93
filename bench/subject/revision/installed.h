/* What both sides take from outside their copies. It is the same for both, so it must not be where
 * the change lies. */
#pragma once

#include "sides.h"

/* Refuses a change that only an installer or a compiler would carry out, if the command loads what
 * that change is about: a dependency, a script, an entry point, an extension or Python itself. */
gboolean installed_check(const Sides *sides, GError **error);
