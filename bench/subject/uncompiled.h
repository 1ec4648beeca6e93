/* Searches an installation for modules that lack a valid .pyc. */
#pragma once

#include "../common.h"

/* It owns both lists, which are in the same order. */
typedef struct {
    GPtrArray *modules; /* their names */
    GPtrArray *sources; /* their files */
} Uncompiled;

Uncompiled uncompiled_new();
void uncompiled_clear(Uncompiled *uncompiled);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Uncompiled, uncompiled_clear)

/* Adds those that can be imported from `folder`, an entry of sys.path. */
void uncompiled_search(Uncompiled *uncompiled, const char *folder, const char *cache_tag);
