/* A file that lay in one of the user's cache folders before the run, and that rivals both read, was
 * made by at most one of them. A change to what goes into it would not show. */
#pragma once

#include "../subject.h"

/* Tries each subject without those files. If all then work and make some anew, they keep their own
 * of these, and `renewed` is set. */
gboolean caches_renew(GPtrArray *subjects, BytecodeWriting bytecode, gboolean *renewed,
                      GError **error);
