/* What scripts/prepare generates for one driver. It needs no Python.h, and so compiles quickly. */
#pragma once

typedef struct {
    const char *name;
    /* nullptr for a module that CPython itself freezes; the rest must look as if read from here. */
    const char *file;
    /* The search path entry that finds `file` by `name`, or nullptr to leave finding to importlib.
     */
    const char *folder;
    /* Marshalled code. For a static module, this is an empty module. */
    const unsigned char *bytes;
    int size;
} EmbeddedModule;

typedef struct {
    const char *python;
    const char *bytecode_folder;
    const char *archive;
    /* The first `frozen_count` have no file; the rest are sorted by file. */
    const EmbeddedModule *modules;
    int frozen_count;
    int count;
    /* Indices of the modules that have a folder, sorted by name. */
    const int *by_name;
    int named_count;
    /* Whether static objects are all readied at start-up and restored at exit, as those of 3.11
     * and 3.12 are. */
    int eager;
    /* Of the static objects (image.h), or nullptr. */
    const char *image;
    void *image_address;
} DriverTables;

extern const DriverTables tables;
