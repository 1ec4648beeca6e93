/* The modules that a driver is given, and where it gets each. */
#pragma once

#include "strategy.h"

typedef struct {
    char *name;
    char *file; /* as importlib spelled it; "" for one that CPython itself freezes */
    Place place;
} PlacedModule;

/* A PlacedModule for every pure-Python module that stock loaded from a file of its own, or holds
 * frozen. The array owns them; unref it. */
GPtrArray *placement_new(const Strategy *strategy, const Trace *stock);
void placement_add(GPtrArray *modules, const char *name, const char *file, Place place);
gboolean placement_has(const GPtrArray *modules, const char *name);
