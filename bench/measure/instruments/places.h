/* Turns the probe's stacks into lines that a person can find, and tells the user's own code from
 * what it depends on. subject/origins.h fills in what a watched run has shown. */
#pragma once

#include "trace.h"

typedef struct {
    char *text; /* "mytool/cli.py:19" */
    char *id;   /* stays the same when lines are added above it */
    gboolean is_own;
    gboolean is_in_function; /* of the user's, and no class statement; set with `id` */
} SourceLine;

typedef struct {
    const char *name;         /* as it is shown, such as "mytool/cli.py" */
    const char *module;       /* or nullptr */
    const char *distribution; /* or nullptr */
    gboolean is_own;
    gboolean is_namespace;
} Origin;

typedef struct Places Places;

Places *places_new();
void places_free(Places *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Places, places_free)

/* These copy the origin. */
void places_add_file(Places *places, const char *path, Origin origin);
void places_add_module(Places *places, const char *module, Origin origin);
/* NamedText: that of each distribution, for the caller to fill or read. */
NamedList *places_versions(const Places *places);
/* nullptr for a module that was not added. */
const Origin *places_module(const Places *places, const char *module);

/* Of any file that the program runs, such as its script. */
const Origin *places_file(Places *places, const char *path);

/* These return nullptr where the stack has no frame. A SourceLine belongs to `places`. */

/* The line that asked: the innermost of the user's own, or else the innermost. */
const SourceLine *places_of_request(Places *places, const Request *request);
/* The module, not the user's, whose function their line or a module's body called to ask. */
const char *places_of_callee(Places *places, const Request *request);
/* The line that the time went to: the innermost of the user's own, or else the module body's. */
const SourceLine *places_of_piece(Places *places, const TracePiece *piece);
