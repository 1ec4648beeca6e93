/* What the user's source allows to be changed, and copies of it with changes. It calls
 * scripts/advise, which runs on the measured interpreter because only that knows the syntax. */
#pragma once

#include "own_files.h"

/* One name that an import statement at the top of a module binds. */
typedef struct {
    const char *id;     /* of the edit that defers it */
    guint file;         /* among the own files */
    char *where;        /* as a profile names its line */
    const char *module; /* that the statement names */
    const char *name;   /* that it takes from there, or nullptr */
    const char *family; /* those of one file and family can only be deferred together */
    /* For each command, a GStrv of the imports during which it is needed all the same; "" is the
     * main program. nullptr if it may not be deferred. */
    GPtrArray *needs;
    double lines;           /* of the patch */
    guint blocker;          /* a line at module level that uses it, or 0 */
    gboolean is_used_later; /* by a function, and not only by type checkers */
} Binding;

/* Statements around which garbage collection could be paused. */
typedef struct {
    const char *id;
    guint file, first_line, last_line;
} Pause;

/* Code that uses `user` may count on `module` having been loaded. `user` is "" for any code. */
typedef struct {
    const char *module, *user;
} Reliance;

typedef struct {
    guint file;
    const char *id;
} Edit;

typedef struct {
    OwnFiles files;
    GPtrArray *bindings;   /* Binding */
    GArray *pauses;        /* Pause */
    GArray *reliances;     /* Reliance */
    const char *finalizer; /* an object that must be collected at exit, or nullptr */
    gboolean is_lazy;      /* imports are deferred by __lazy_modules__ */

    /* The rest is private. */
    char *python;
    int optimize;
    gboolean has_typing;
    GPtrArray *logs;
    GStringChunk *strings;
    GHashTable *stamps, *copies;
} OwnCode;

/* Runs each Subject once more, to see which statements it reaches. Each must have a trace. */
OwnCode *own_code_new(const GPtrArray *subjects, GError **error);
void own_code_free(OwnCode *code);

/* The overlay (overlay.h) with these Edits. Free it. */
NamedList *own_code_overlay(OwnCode *code, const GArray *edits, GError **error);
/* The same as a diff. It fails if one of the files has changed meanwhile. Free it. */
char *own_code_diff(OwnCode *code, const GArray *edits, GError **error);
