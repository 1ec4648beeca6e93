/* --input: the file that each start gets as stdin. */
#pragma once

#include "../common.h"

/* A path that every start can open and read from its beginning, valid until exit. A pipe, or "-"
 * for startbench's own stdin, is read into memory once. */
const char *input_prepare(const char *typed, GError **error);
