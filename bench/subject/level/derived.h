/* Finds the files that rivals both read and that the program makes when they are missing, whatever
 * their names and places: an index of plugins, say, or default settings. */
#pragma once

#include "../subject.h"

typedef struct {
    char *path;    /* real */
    char *trigger; /* what must be missing for it to be made: the file itself, or its folder */
} Derived;

/* Each Derived that trials show. Unref it. */
GPtrArray *derived_files(const GPtrArray *subjects, GError **error);
