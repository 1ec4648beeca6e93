/* One Python installation, and how it was built. An Interpreter owns its strings. */
#pragma once

#include "../measure/observe.h"
#include "../result/result.h"

typedef struct {
    char *name;  /* what findings call it: its label, numbered if repeated, or a command */
    char *label; /* such as 3.14.0t */
    char *executable, *implementation, *version, *abi, *compiler;
    char *stdlib;
    int minor;
    gboolean is_debug;
    gboolean is_shared; /* its executable loads a libpython */
    Flag pgo, lto;      /* set by interpreter_read_configuration */

    /* The rest is known only of one that was asked about itself (prepare.h). */
    char *series;           /* the label without the patch release */
    char *cache_tag;        /* as in the name of a .pyc */
    char *identity;         /* changes when it is upgraded in place */
    gboolean is_prerelease; /* an alpha or a beta, or any commit between them */
    gboolean can_link; /* a driver can be linked to the very libpython that the executable loads */
    char *obstacle;    /* why nothing can be compiled against it, or nullptr */
    char *shim;        /* the script that the user named it by, or nullptr */
} Interpreter;

/* An array that owns its Interpreters. */
GPtrArray *interpreters_new();

/* The one that a watched run used, without a name. nullptr if the probe saw none. */
Interpreter *interpreter_of_run(const Observation *seen);
/* Reads the flags of its build from the text of its _sysconfigdata module. */
void interpreter_read_configuration(Interpreter *python);
/* Whether the probe works in it. */
gboolean interpreter_is_observable(const Interpreter *python);
/* Adds its Build to the result. */
void interpreter_describe(const Interpreter *python, Result *result);
