/* What the import graph says would no longer be loaded without some of its edges. */
#pragma once

#include "why.h"

/* Without one import of one command. */
typedef struct {
    gboolean is_known;
    double alone_ns;
    const char *needed_by; /* a line that would still load most of the rest, or nullptr */
    guint others;       /* further lines of the user's that import the package, even indirectly */
    double together_ns; /* without those as well */
    const char *still_needed_by; /* as `needed_by`, in that case */
} Removal;

Removal why_removal(const Why *why, const Part *import);

/* The ProfilePart of each module that would go with all imports of a file. Unref it. */
GPtrArray *modules_needed_only_by(const Profile *profile, const char *file);
