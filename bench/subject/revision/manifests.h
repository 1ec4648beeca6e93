/* What the project's files declare about things that an installer makes: dependencies, scripts and
 * entry points. They are matched as text, so that one rule serves requirements files, TOML, YAML,
 * setup.py and each tool's lock file. */
#pragma once

#include "sides.h"

/* As PEP 503 normalizes a distribution's name. Free it. */
char *normalized_name(const char *name);

/* The normalized names of the distributions that the project builds. Unref it. */
GHashTable *manifests_project_names(const Sides *sides);

/* Whether the file may declare dependencies: it is neither prose nor code. */
gboolean may_be_manifest(const char *file);
/* Whether the file is only for people to read. */
gboolean is_prose(const char *file);

/* All that `text`, the content of `file`, says about a distribution, without its layout
 * and comments; "" if nothing. Free it. */
char *manifest_statements(const char *file, const char *text, const char *name);
/* The same for a console script. */
char *manifest_script(const char *text, const char *name);
/* The same for all other entry points. */
char *manifest_entry_points(const char *text);
