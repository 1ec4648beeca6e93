/* The way out that a refusal prints: the user's own check, with a --build that gives each side a
 * venv. Free it. */
#pragma once

#include "sides.h"

char *recipe_for_own_venvs(const Sides *sides);
/* One that installs the distribution `name` as the changed file `manifest` declares it. */
char *recipe_for_dependency(const Sides *sides, const char *manifest, const char *name);
