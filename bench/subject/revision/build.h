/* --build: runs in a side, under a watch that keeps it out of all that is the user's. */
#pragma once

#include "sides.h"

/* Sets the side's `build` and `venv`. */
gboolean build_side(const Sides *sides, Side *side, GError **error);

/* The command with a --build that gives each side a venv, as the user would type it. `manifest` is
 * the changed file that declares the dependencies, or NULL. Free it. */
char *build_recipe(const Sides *sides, const char *manifest);
