/* Finds the caches that rivals both read. A cache is known by its place and its name alone. */
#pragma once

#include "../subject.h"

/* The paths of those that a variable may move. Unref it. */
GHashTable *shared_caches(const GPtrArray *subjects);
/* Fails if, after all that can be moved has been, rivals still share one in the working folder or
 * in the temporary folder. */
gboolean shared_caches_check(const GPtrArray *subjects, GError **error);
