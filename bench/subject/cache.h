/* The cache folder, which scripts/prepare/cache.py fills. Runs share it under a shared lock, and
 * entries are removed only under an exclusive one. */
#pragma once

#include "../common.h"

/* The folder's absolute path, valid until exit. */
const char *cache_acquire(GError **error);
/* A new, empty folder that lasts until cache_release. Those of one name have paths of one length.
 * Free the path. */
char *cache_scratch(const char *name, GError **error);
/* Whether the path is inside such a folder. */
gboolean cache_holds_scratch(const char *path);
/* If the cache has grown and no other run is using it, removes the entries that have gone unused
 * for longest until it is within the bound. */
void cache_release(gint64 bound_bytes);

/* These two need cache_acquire first. */

typedef struct {
    gint64 entry_bytes;
    gint64 python_bytes; /* of fetched interpreters, which do not count towards the bound */
} CacheSize;

CacheSize cache_size(void);
/* Removes all of it, unless another run is using it. */
gboolean cache_clear(GError **error);
