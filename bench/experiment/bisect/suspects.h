/* The commits that the causes of a regression point to. They only say where to look. `commits` is a
 * path, and `gate` has compared its ends. */
#pragma once

#include "../../result/result.h"

/* By position, whether it changes a file that holds a cause. Free it. */
bool *suspects_by_file(const char *top, const GPtrArray *commits, const Result *gate);
/* The positions of those that may have brought a cause of at least `least_share` of the start,
 * where none of them is `known`: the last to change its line, and any that changed its file.
 * Unref it.
 */
GArray *suspects_left(const char *top, const GPtrArray *commits, const Result *gate,
                      double least_share, const Bisection *known);
