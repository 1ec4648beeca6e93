/* A server that runs the project's code would answer both sides with the same version of it. */
#pragma once

#include "sides.h"

/* Refuses a side whose last run connected to one that was started from the user's checkout. */
gboolean servers_check(const Sides *sides, const Side *side, GError **error);
