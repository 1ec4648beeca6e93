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
/* Gives a file other content, and keeps its mode and its time of change. */
gboolean tree_rewrite(const char *path, GBytes *content);

/* As tree_copy, but leaves a file that is still the copy that it once made. The folders of `to`
 * must be no links, as tree_prune sees to. */
gboolean tree_update(const char *from, const char *to, GError **error);
/* Removes all below `root` but for the keys of `kept`, which are relative to it, and their folders.
 */
gboolean tree_prune(const char *root, GHashTable *kept, GError **error);
/* The file_stamp of each file below `root`, and "" for each empty folder, by its relative path. A
 * `.git` is not entered. Unref it. */
GHashTable *tree_stamps(const char *root);

/* Text that changes when the file does. Free it. */
char *file_stamp(const char *path);
/* The content of a regular file, or nullptr if it cannot be read. Unref it. */
GBytes *file_bytes(const char *path);
/* The same, with a text replaced throughout by one of the same length. */
GBytes *file_bytes_replacing(const char *path, const char *old, const char *new);
/* The same as text; "" if it cannot be read. Free it. */
char *file_text(const char *path);
/* Whether both can be read, and hold the same bytes. */
gboolean files_are_equal(const char *one, const char *other);
/* Whether the first is over a quarter longer, which no time or path inside would explain. */
gboolean file_holds_more(const char *one, const char *other);
/* Whether it starts with #!. */
gboolean file_is_script(const char *path);
