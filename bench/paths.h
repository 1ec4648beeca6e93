/* File names, and sets and lists of them. */
#pragma once

#include <glib.h>

/* What follows `folder/` in `path`; "" if they are the same, and nullptr if `path` is not inside.
 */
const char *path_under(const char *path, const char *folder);
/* Whether it is, or is inside, one of those. */
gboolean path_under_any(const char *path, const GPtrArray *folders);
/* The last part of `path`, which it points into. */
const char *path_name(const char *path);
/* Whether one of the folders in `path` has this name. */
gboolean path_has_folder(const char *path, const char *name);
/* Absolute, and with links followed as far as the path exists. Free it. */
char *path_resolved(const char *path);
/* The same, but for its last part, which may itself be a link. `path` must be absolute. */
char *path_of_entry(const char *path);
/* Whether one of the folders of an absolute, canonical path is a link. */
gboolean path_passes_link(const char *path);
/* Whether the folder is a venv or a conda environment. */
gboolean path_is_environment(const char *folder);
/* Whether it is, or is inside, an entry of such a folder that has one of these names. */
gboolean path_in_environment(const char *path, const char *const *parts);
/* Whether it is a .pyc in Python's own cache, its draft, or the folder for them. */
gboolean path_is_bytecode(const char *path);
/* The length of the path up to its last site-packages or dist-packages, or 0. */
gsize path_site_length(const char *path);
/* Whether the file belongs to a Python installation's standard library. */
gboolean is_standard_library(const char *path);
/* Whether it is named as a shared library or an extension module is. */
gboolean path_is_library(const char *path);
/* The .py that a .pyc in __pycache__ was made from, and any other path as it is. Free it. */
char *path_of_source(const char *path);

/* For sorting a GPtrArray of strings. */
int compare_strings(gconstpointer left, gconstpointer right);
/* A set of strings that it owns. */
GHashTable *string_set_new();
/* The members of a set, in order. They belong to the set; unref the array. */
GPtrArray *string_set_sorted(GHashTable *set);
/* "a, b, c and 4 more", for a message. Free it. */
char *name_some(const GPtrArray *names, guint most);
