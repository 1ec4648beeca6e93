/* Runs a program and its descendants under valgrind's callgrind, and adds up what they executed. */
#pragma once

#include "../common.h"

/* Writes a script into the empty `folder`, and returns its path. Free it. The script runs its
 * arguments under callgrind, which leaves its files in `folder`. */
char *callgrind_write_starter(const char *folder, GError **error);

/* The instructions of such a run, each counted once. If any were lost or would be counted twice,
 * the error says why, in words that follow "the program". */
gboolean callgrind_total(const char *folder, gint64 *total, GError **error);
