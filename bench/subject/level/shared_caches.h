/* Finds the caches that rivals both read and that say so by their place or name. That also covers
 * those which another command fills; derived.h finds the rest by trial. */
#pragma once

#include "../subject.h"

/* Whether the subject and a rival read the file, and it is no part of an installation. */
gboolean may_be_shared_cache(const GPtrArray *subjects, const Subject *subject, const char *path);
/* Sets the error for a cache that cannot be made each subject's own, and is FALSE. */
gboolean refuse_shared_cache(const char *path, GError **error);

/* The paths of those that a variable may move. Unref it. */
GHashTable *shared_caches(const GPtrArray *subjects);
/* Fails if, after all that can be moved has been, rivals still share one in the working folder or
 * in the temporary folder. */
gboolean shared_caches_check(const GPtrArray *subjects, GError **error);
/* As opposed to code that a program compiles and caches itself, which has no source beside it. */
gboolean is_bytecode_of_a_module(const char *path);
