/* The cache folder, which scripts/prepare/cache.py fills. Runs share it under a shared lock, and
 * entries are removed only under an exclusive one. */
#pragma once

#include "../common.h"

/* The folder's absolute path, valid until exit. */
const char *cache_acquire(GError **error);
/* An empty folder that lasts until cache_release. Its path is valid until exit. */
const char *cache_scratch(const char *name, GError **error);
/* If the cache has grown and no other run is using it, removes the entries that have gone unused
 * for longest until it is within its bound. */
void cache_release(void);
