/* The way out that a refusal prints. */
#pragma once

#include "sides.h"

/* The command with a --build that gives each side a venv, as the user would type it. `manifest` is
 * a changed file that declares the dependencies, or NULL. Free it. */
char *recipe_for_own_venvs(const Sides *sides, const char *manifest);
