/* Finds the files that rivals both read and that the program makes when they are missing, whatever
 * their names and places: an index of plugins, say, or default settings. */
#pragma once

#include "../subject.h"

/* Their real paths, as trials with those files hidden show. Unref it. */
GPtrArray *derived_files(const GPtrArray *subjects, GError **error);
