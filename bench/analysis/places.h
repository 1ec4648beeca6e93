/* The places in source files at which the causes of a difference lie. */
#pragma once

#include "why.h"

typedef struct {
    char *file;   /* the end of its path, such as mytool/cli.py */
    guint line;   /* on the newer side, or 0 */
    double share; /* what the cause adds, of the older side's start */
} Place;

/* Those of the largest causes; none if `why` is nullptr. Unref it. */
GPtrArray *places_of(const Why *why);
gboolean places_have_file(const GPtrArray *places, const char *file);
gboolean places_share_file(const GPtrArray *places, const GPtrArray *others);
