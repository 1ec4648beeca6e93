/* A module that an arm must not load, and whether it did. */
#pragma once

#include "names.h"

typedef struct {
    char *module;
    char *where; /* the statement that asked for it, or nullptr if none did */
} ChainLink;

typedef struct {
    char *name;       /* as the user gave it */
    GPtrArray *chain; /* ChainLink, from the program to that module; empty if it was not loaded */
} Forbidden;

/* A list that owns its Forbiddens. Unref it. */
GPtrArray *forbidden_list_new();
Forbidden *forbidden_add(GPtrArray *list, const char *name);
void forbidden_add_link(Forbidden *forbidden, const char *module, const char *where);
/* Whether any was loaded. `list` may be nullptr. */
gboolean forbidden_any_loaded(const GPtrArray *list);
