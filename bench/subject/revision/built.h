/* The record of a side that --build has run in, by which a later run uses it again. */
#pragma once

#include "sides.h"

/* Text that names the command, its folder and its environment. Free it. */
char *built_request(const Sides *sides);
/* A digest of all that goes into the side's build from the checkout and the command line. Free
 * it. */
char *built_inputs(const Sides *sides, const Side *side, const char *base_commit, GError **error);

/* Straight after the build. */
void built_record(Side *side);
/* Puts the copy back as its build left it, and sets the side's files and what the build did. FALSE
 * if there is no record, or if a product of the build or a file that it read has changed. */
gboolean built_restore(Side *side);
void built_forget(const Side *side);

/* The side to build anew because it may have older dependencies merely for being older, or nullptr.
 */
const Side *built_too_long_ago(const Sides *sides);
