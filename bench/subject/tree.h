/* Files and whole folders of startbench's own. Symbolic links are never followed. */
#pragma once

#include "../common.h"

/* Room taken on disk; 0 if there is no such path. */
gint64 tree_bytes(const char *path);
void tree_remove(const char *path);

/* These make the folders that lead to `to`, and replace what is there. They refuse a `to` that
 * leads through a link. */

/* A file with its mode and its time of change, a link as it is, or a folder with all it holds. */
gboolean tree_copy(const char *from, const char *to, GError **error);
gboolean tree_link(const char *target, const char *to, GError **error);
gboolean tree_write(const char *to, const char *text, gssize length, GError **error);

/* The content of a regular file, or NULL if it cannot be read. Unref it. */
GBytes *file_bytes(const char *path);
/* The same as text; "" if it cannot be read. Free it. */
char *file_text(const char *path);
/* Whether both can be read, and hold the same bytes. */
gboolean files_are_equal(const char *one, const char *other);
/* Whether it starts with #!. */
gboolean file_is_script(const char *path);
