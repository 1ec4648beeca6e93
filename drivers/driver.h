/* A strategy: one file in strategies/, chosen at link time. Every hook but `configure` is optional,
 * and one with a result returns 0, or -1 with a Python exception set. */
#pragma once

#include "compat.h"

#include "hooks.h"
#include "tables.h"

typedef struct {
    /* Before initialization. */
    PyStatus (*configure)(PyConfig *config);
    /* `_imp` exists, and importlib has not yet imported anything. */
    int (*imp_ready)(PyObject *imp);
    /* The path-based importers exist, and nothing has been read from disk. */
    int (*importers_ready)();
    /* Finalization begins. */
    void (*finish)();
} Strategy;

extern const Strategy strategy;

/* events.c: arranges for the hooks above to be called, and for `site` to get a phase. */
void events_install();

/* embedded.c */

/* Makes the driver's bytecode folder the only place for .pyc files. */
PyStatus use_bytecode_folder(PyConfig *config);
/* Also makes the driver's own the only frozen modules. */
PyStatus embedded_configure(PyConfig *config);
/* A module without a file, or nullptr. */
const EmbeddedModule *embedded_find_frozen(const char *name);
/* Serves the modules that have a file with `load`, which returns a new reference to their code. */
int embedded_serve(PyObject *(*load)(const EmbeddedModule *module));

/* main.c: takes python's own command line. */
int driver_main(int argc, char **argv);
