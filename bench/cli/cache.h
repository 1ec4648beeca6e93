/* The cache folder, which scripts/prepare/cache.py fills. Runs share it under a shared lock, and
 * entries are removed only under an exclusive one. */
#pragma once

#include "../common.h"

/* The folder's absolute path, valid until exit. */
const char *cache_acquire(GError **error);
/* If `grown` and no other run is using the cache, removes the entries that have gone unused for
 * longest until it is within its bound. */
void cache_release(gboolean grown);
