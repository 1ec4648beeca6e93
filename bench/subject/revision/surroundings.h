/* What lies around the checkout, such as ../sibling or the settings in a folder above it. Each copy
 * lies as deep below its side's `parent` as the checkout does below /, and the folders between hold
 * links to what the command looks for in the real ones. */
#pragma once

#include "sides.h"

/* The root of a copy in that folder. Free it. */
char *surroundings_root_in(const Checkout *checkout, const char *parent);
/* Links what the side's last run missed or listed there. Sets `supplied` if there was any. */
gboolean surroundings_supply(const Sides *sides, const Side *side, gboolean *supplied,
                             GError **error);
