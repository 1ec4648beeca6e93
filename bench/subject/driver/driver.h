/* One strategy's driver for one cell: what is ordered from scripts/prepare, and what comes back. */
#pragma once

#include "cell.h"
#include "placement.h"

typedef struct {
    char *binary;
    char *bytecode_folder;
    GStrv entries;      /* of the cache: all that it runs from */
    NamedList *aliases; /* as output_new takes them */
} Built;

void built_clear(Built *built);

typedef struct {
    Cell *cell;
    const Strategy *strategy;
    Linkage linkage;
    Arm *arm;                 /* belongs to a result */
    GPtrArray *modules;       /* PlacedModule */
    GHashTable *left_on_disk; /* the names of the packages that did not work from an archive */
    Built built;              /* zero until it is */
    Subject *subject;         /* belongs to the cell; nullptr until it is proven */
} Driver;

/* The cell must have been watched. Where the driver cannot be right, sets the arm aside and returns
 * nullptr. */
Driver *driver_new(Cell *cell, const Strategy *strategy, Linkage linkage, Arm *arm);
/* For one that does not build, or fails its first proof. Its arm fails, but on a prerelease, whose
 * private API may be anything, it is skipped. */
void driver_give_up(const Driver *driver, const char *reason);
void driver_free(Driver *driver);

/* Stock's launch, with the built driver in place of the interpreter's own main. Free it. */
Launch *driver_launch(const Driver *driver);
