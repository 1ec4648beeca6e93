/* Finds the pyproject.toml that has a [tool.startbench], and has scripts/config read it. */
#pragma once

#include "../json.h"

typedef struct {
    char *folder;
    char *name; /* its path from the current folder */
    char *text;
    json_t *table; /* each key's text, list of texts or flag; nullptr if no file has the table */
} Pyproject;

/* Looks in the current folder, and upwards as far as the top of a repository. `keys` gives the type
 * of each key that is allowed: "text", "list" or "flag". */
gboolean pyproject_find(Pyproject *project, json_t *keys, GError **error);
void pyproject_clear(Pyproject *project);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pyproject, pyproject_clear)

/* The table of the same file in a git revision: empty if it had none, and nullptr if that cannot be
 * told. Decref it. */
json_t *pyproject_table_in(const Pyproject *project, const char *revision, json_t *keys);
/* On which a key of its table stands. */
int pyproject_line(const Pyproject *project, const char *key);
