/* The bytecode that a run looked for, in any of its processes and by any loader. */
#pragma once

#include "../../measure/observe.h"

typedef struct {
    const char *pyc;       /* belongs to the observation */
    char *source;          /* the file that it is made from, in a real folder */
    gboolean is_standard;  /* by its name, Python itself would write it */
    gboolean is_placed;    /* it is a module's that a strategy puts somewhere */
    gboolean is_compiled;  /* it was missing or stale */
    gboolean is_generated; /* the program writes the source as it starts */
} Lookup;

/* In order of path, and only those whose source exists. `cache_tag` is the interpreter's, or
 * nullptr. The array owns them; unref it. */
GPtrArray *lookups_of(const Observation *seen, const char *cache_tag);
