/* Levels the page cache. How a file's pages entered it changes a start by up to 4%, and a start is
 * another 1.6% faster while some process has its executable mapped. */
#pragma once

#include "../subject.h"

typedef struct Pages Pages;

/* Evicts each file that not all of the subjects read. A warm-up must follow, which brings them all
 * back in the same way. */
Pages *pages_evict(const GPtrArray *subjects);
/* Whether there was any such file. */
gboolean pages_were_evicted(const Pages *pages);
/* After the warm-up. If some machine code could not be evicted, as when a running process maps it,
 * this maps that of every subject until the pages are freed. */
void pages_hold(Pages *pages);
/* How much sooner the subject may start because its executable is in use, and so has stayed in the
 * page cache in whatever form it was written. If that is not 0, `path` is set to the file. */
gint64 pages_advantage_ns(const Pages *pages, const Subject *subject, const char **path);
void pages_free(Pages *pages);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pages, pages_free)
