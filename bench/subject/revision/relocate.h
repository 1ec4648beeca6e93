/* Turns a command for the user's working tree into one for a side's copy. */
#pragma once

#include "sides.h"

/* Its folder, and every path into the project in its words and variables, lead into the side. Any
 * other path leads where it did. Free it. */
Launch *relocate(const Launch *original, const Checkout *checkout, const Side *side);

/* The same for the measured command, which also gets the side's input file and its own venv. */
Launch *relocate_command(const Sides *sides, const Side *side);
