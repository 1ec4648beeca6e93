/* The user's own source files that some commands load, and the folder that a patch to them is for.
 */
#pragma once

#include "../subject.h"

typedef struct {
    char *path;     /* absolute, and otherwise as the program spells it */
    char *module;   /* MAIN_MODULE for a script */
    char *shown;    /* as a profile's lines name it */
    char *relative; /* to the root; nullptr for a dependency */
    gboolean has_bytecode;
} CodeFile;

typedef struct {
    GPtrArray *own;          /* CodeFile, in the order of loading */
    GPtrArray *dependencies; /* CodeFile, but for the standard library */
    char *root;              /* nullptr if there are no own files */
    gboolean is_checkout;    /* the root is the top of a git working tree */
} OwnFiles;

/* Each Subject must have a trace. Own files that lie apart from most of the others are left out, as
 * are those that git ignores. */
OwnFiles own_files_find(const GPtrArray *subjects);
void own_files_clear(OwnFiles *files);
