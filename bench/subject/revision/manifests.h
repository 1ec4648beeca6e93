/* What the project's files declare about things that an installer makes: dependencies, scripts and
 * entry points. They are matched as text, so that one rule serves requirements files, TOML, YAML,
 * setup.py and each tool's lock file. */
#pragma once

#include "sides.h"

/* As PEP 503 normalizes a distribution's name. Free it. */
char *normalized_name(const char *name);

/* The normalized names of the distributions that the project builds. Unref it. */
GHashTable *manifests_project_names(const Sides *sides);

/* Whether the file may declare the dependencies that users get: it is not prose, code, data or a
 * setting of CI. */
gboolean may_be_manifest(const char *file);
/* Whether it is Python source, which declares dependencies only inline. */
gboolean is_python_script(const char *file);
/* Whether the file is only for people to read. */
gboolean is_prose(const char *file);

typedef struct Manifest Manifest;

/* An empty one if the side lacks the file. */
Manifest *manifest_read(const Side *side, const char *file);

/* In what way a changed file may declare something. */
typedef enum {
    ROLE_NONE,
    ROLE_MANIFEST,
    ROLE_PART_OF_SETUP, /* a module that the setup.py beside it imports, and the command does not */
    ROLE_ENTRY_POINTS,  /* the file from which the manifest beside it takes them */
    ROLE_ARCHIVE,       /* a wheel or an archive of sources, whose name says all */
} Role;

Role manifest_role(const Sides *sides, const char *file);
Manifest *manifest_read_as(const Side *side, const char *file, Role role);
void manifest_free(Manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifest, manifest_free)

/* All that it says about a distribution, without its layout and comments; "" if nothing. Free it.
 */
char *manifest_statements(const Manifest *manifest, const char *name);
/* Whether it is a script that states its own requirements. */
gboolean manifest_is_inline(const Manifest *manifest);
gboolean manifest_is_lock(const Manifest *manifest);
/* The normalized names, each with any [extra], of what every installation of the project needs:
 * none for development or another system, but of a lock file all. Unref it. */
GHashTable *manifest_requirements(const Manifest *manifest);
/* As manifest_statements, for a console script. */
char *manifest_script(const Manifest *manifest, const char *name);
/* The same for all other entry points. */
char *manifest_entry_points(const Manifest *manifest);
/* Whether the file is there to choose the version of Python, as .python-version is. */
gboolean pins_tools(const char *file);
/* The Python that it pins, such as 3.13, 3.13t or pypy3.10; "" if none, or only a range. */
char *manifest_python(const Manifest *manifest);
/* The first extra that asks for a distribution which the project does not otherwise need, or
 * nullptr. Free it. */
char *manifest_extra_for(const Manifest *manifest, const char *name);
/* The normalized names of what an installed distribution's METADATA always needs at one version.
 * Unref it. */
GHashTable *metadata_exact_pins(const char *path);
/* FALSE only if it pins the distribution to another version. */
gboolean manifest_allows(const Manifest *manifest, const char *name, const char *version);
