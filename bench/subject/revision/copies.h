/* Makes the two copies. They stay in the cache, so a later run has only to bring them up to date,
 * and with --build finds a revision that has been built as it was left. */
#pragma once

#include "sides.h"

/* `sides` must start zeroed, but for its request and checkout. */
gboolean copies_make(Sides *sides, const char *commit, GError **error);
/* Makes an empty `side` the built copy that has this key, if the cache still holds it. */
gboolean copies_claim_built(const Sides *sides, Side *side, const char *key);
