/* The installed distributions that a run had within reach, and which of them it loaded. */
#pragma once

#include "sides.h"

typedef struct {
    char *name;     /* normalized */
    char *version;  /* "" if its folder does not say */
    char *folder;   /* such as site-packages */
    char *metadata; /* its .dist-info or .egg-info */
} Distribution;

/* A module that a run loaded from a file. */
typedef struct {
    char *path;       /* real */
    char *root;       /* the entry of sys.path that found it */
    const char *tail; /* the rest of the path, as the module's name spells it */
    char *spelled;    /* holds `tail` */
} ModuleFile;

/* ModuleFile for all but the standard library's. Unref it. */
GPtrArray *run_modules(const Observation *run);
/* Distribution for each one in a folder that the run imported from. Unref it. */
GPtrArray *run_distributions(const Observation *run);

/* The paths that its RECORD lists, without metadata and bytecode. Unref it. */
GPtrArray *distribution_files(const Distribution *distribution);
/* The names of its top-level modules, for one that has no RECORD, as Debian's. Free it. */
GStrv distribution_packages(const Distribution *distribution);
/* Whether it installs a script of this name. */
gboolean distribution_has_script(const Distribution *distribution, const char *name);
/* The real paths of the distribution's files that the run loaded, without its metadata. Unref it.
 */
GPtrArray *distribution_loaded_files(const Distribution *distribution, const Observation *run);
/* Whether it has the name of one that the project builds, or was installed from the checkout. */
gboolean distribution_is_the_projects(const Distribution *distribution, const Sides *sides);

typedef enum {
    OWNER_NONE,
    OWNER_PROJECT,
    OWNER_OTHER,
} Owner;

/* Whose distribution lists the module's file. */
Owner module_owner(const ModuleFile *module, const Sides *sides);

/* The normalized names that a module's distribution is likely to have. Unref it. */
GPtrArray *likely_distributions(const char *module);
/* Whether the probe saw a module of that dotted name arrive. */
gboolean run_has_loaded(const Observation *run, const char *module);
/* The names of the top-level modules that the run tried to import, or to find, in vain. Unref it.
 */
GPtrArray *run_failed_imports(const Observation *run);
