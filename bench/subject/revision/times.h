/* Git gives the base's files the time of their checkout, while the working tree's copy keeps the
 * user's. A program or a build that asks whether one file is older than another must get the same
 * answer in both. */
#pragma once

#include "sides.h"

/* For a base that is about to be built. */
void times_level_all(const Sides *sides);
/* For one that is not: only the files that the last run of either side looked at. */
void times_level_consulted(const Sides *sides);
