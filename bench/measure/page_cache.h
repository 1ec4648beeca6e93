/* Takes files out of the page cache. It needs no privilege, and leaves every other file cached. */
#pragma once

#include "../common.h"

typedef struct {
    gint64 bytes;
    gint64 stuck_bytes; /* still in memory: mapped by a process, or on a memory file system */
    gboolean is_known;  /* FALSE for another user's file, of whose pages the kernel does not tell */
} Residue;

/* Drops the clean pages, and starts to write the others. */
void page_cache_drop(const char *path);
/* Also waits for pages that were still to be written, which cannot be dropped until they are. */
Residue page_cache_evict(const char *path);

/* Maps the file's cached pages into this process until the bytes are unreffed. nullptr on failure.
 */
GBytes *page_cache_hold(const char *path);

/* Whether startbench itself has the file mapped, as it has the C library. */
gboolean page_cache_is_ours(const char *path);
