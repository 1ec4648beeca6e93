/* Whole folders of startbench's own. Symbolic links are never followed. */
#pragma once

#include <glib.h>

/* Room taken on disk; 0 if there is no such path. */
gint64 tree_bytes(const char *path);
void tree_remove(const char *path);
