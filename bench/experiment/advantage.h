/* The one unevenness that levelling cannot undo: an executable that a running process maps. */
#pragma once

#include "../subject/level/pages.h"

/* Refuses a verdict on the time of two commands that could be owed to it alone. */
gboolean advantage_check(const Result *result, const GPtrArray *subjects, const Pages *pages,
                         GError **error);
