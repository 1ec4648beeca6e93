/* One result against another. Their samples shared no rounds, and perhaps no host. */
#pragma once

#include "analysis.h"

/* It points into both analyses. */
typedef struct {
    const Analysis *base, *analysis;
    GPtrArray *comparisons; /* Comparison, of the arms that both have */
    /* The hosts' names if they differ, and otherwise nullptr. Every verdict is then inconclusive.
     */
    char *base_host, *host;
} Across;

/* Compares the metric that `analysis` selects, or else wall time. */
Across *across_new(const Analysis *base, const Analysis *analysis);
void across_free(Across *across);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Across, across_free)

/* Such as "AMD EPYC 7763, 4 CPUs, x86_64": what two hosts must share for their times to be
 * compared. nullptr if none of it is known. Free it. */
char *host_name(const Host *host);
/* Of two host_names. A host that is not known differs from none. */
gboolean hosts_differ(const char *one, const char *other);
