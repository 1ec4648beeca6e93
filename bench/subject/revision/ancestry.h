/* The commits between two others. Each is a full hash, and each list owns them. */
#pragma once

#include "../../common.h"

/* From `good` to `bad`, each commit a parent of the next: the first one, wherever that leads back
 * to `good`. Unref it. */
GPtrArray *ancestry_path(const char *top, const char *good, const char *bad, GError **error);
/* The same for each other branch that a merge joins to its parent `before`, from where it forked.
 * A list of such lists; unref it. */
GPtrArray *ancestry_branches(const char *top, const char *merge, const char *before);
/* The set of commits after `good` that change a file whose path ends so. Unref it. */
GHashTable *ancestry_touching(const char *top, const char *good, const char *bad,
                              const char *ending);
/* The same for the last to change this line of such a file, as `bad` has it. */
GHashTable *ancestry_writing(const char *top, const char *good, const char *bad, const char *ending,
                             guint line);
/* The first line of its message, or nullptr. Free it. */
char *ancestry_subject(const char *top, const char *commit);
