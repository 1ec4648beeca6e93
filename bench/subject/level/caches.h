/* A file that lay in one of the user's cache folders before the run, and that rivals both read, was
 * made by at most one of them. A change to what goes into it would not show. */
#pragma once

#include "../subject.h"

/* Tries each subject without the caches that hold such files, under a guard that spares all else of
 * the user's. If all then work, they keep the caches that they made, and `renewed` is set. */
gboolean caches_renew(GPtrArray *subjects, gboolean *renewed, GError **error);
