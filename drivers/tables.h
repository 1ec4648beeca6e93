/* What scripts/prepare generates for one driver. It needs no Python.h, and so compiles quickly. */
#pragma once

typedef struct {
    const char *name;
    /* nullptr for a module that CPython itself freezes; the rest must look as if read from here. */
    const char *file;
    /* The search path entry that finds `file` by `name`, or nullptr to leave finding to importlib.
     */
    const char *folder;
    /* Marshalled code. Where `code` is set, this is an empty module. */
    const unsigned char *bytes;
    int size;
    void *code;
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
    /* Whether static objects are all readied at start-up, as 3.11 and 3.12 ready theirs. */
    int eager;
} DriverTables;

extern const DriverTables tables;
