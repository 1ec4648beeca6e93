/* The cache folder, which scripts/prepare/cache.py fills too. An entry is named by all that went
 * into it, appears whole, and never changes, unless it is claimed. Runs share the folder under a
 * shared lock, and entries are removed only under an exclusive one. */
#pragma once

#include "../common.h"

/* The folder's absolute path, valid until exit. */
const char *cache_acquire(GError **error);
/* A new, empty folder that lasts until cache_release. Those of one name have paths of one length.
 * Free the path. */
char *cache_scratch(const char *name, GError **error);
/* Whether the path is inside the cache, once that has been acquired. */
gboolean cache_holds(const char *path);
/* Whether the path is inside a folder from cache_scratch. */
gboolean cache_holds_scratch(const char *path);

/* The path of the entry that is made from `inputs`, whether or not it exists. Free it. */
char *cache_entry(const char *kind, const char *inputs, GError **error);
/* Whether it exists. It then counts as used. */
gboolean cache_has(const char *entry);
/* Moves a folder from cache_scratch into place, unless another run has made the same entry. */
gboolean cache_publish(const char *draft, const char *entry, GError **error);
/* Has the entry removed once no run is using the cache, so that the next one makes it afresh. */
void cache_mark_damaged(const char *entry);
/* A folder that is kept from run to run for these inputs, and that no other run uses until
 * cache_unclaim or cache_release. It holds what the last one left. All have paths of one length.
 * Free it. */
char *cache_claim(const char *inputs, GError **error);
void cache_unclaim(const char *entry);
/* `entry` may be nullptr. */
void cache_unclaim_all_but(const char *entry);
/* Says that a claimed entry's size has changed much. */
void cache_mark_resized(const char *entry);
/* Has cache_release remove this path, which is inside a claimed entry. */
void cache_remove_at_release(const char *path);
/* How many entries this process has made, and a way to count in those of its scripts. */
gint64 cache_entries_made();
void cache_count_made(gint64 count);

/* If the cache has changed and no other run is using it, removes the damaged entries, and those
 * that have gone unused for longest until it is within the bound. */
void cache_release(gint64 bound_bytes);

/* These two need cache_acquire first. */

typedef struct {
    gint64 entry_bytes;
    gint64 python_bytes; /* of fetched interpreters, which do not count towards the bound */
} CacheSize;

CacheSize cache_size();
/* Removes all of it, unless another run is using it. */
gboolean cache_clear(GError **error);
