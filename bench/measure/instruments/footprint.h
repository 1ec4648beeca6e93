/* What one run of a program and of all its children did, as the watch saw it. */
#pragma once

#include "../../common.h"

#define TCP_PREFIX "port "
#define REMOTE_PREFIX "host "

/* What was done to one path. */
typedef enum {
    USE_READ = 1 << 0,      /* a regular file was opened to be read, or executed */
    USE_EXECUTED = 1 << 1,  /* it was given to execve, or is the interpreter of a script that was */
    USE_COMPILED = 1 << 2,  /* Python read this source for want of a valid .pyc */
    USE_EXAMINED = 1 << 3,  /* it exists, and was looked at */
    USE_MISSING = 1 << 4,   /* it was looked for in vain */
    USE_WRITTEN = 1 << 5,   /* it was opened to be written, or made, renamed or removed */
    USE_CREATED = 1 << 6,   /* it did not exist before it was written */
    USE_LISTED = 1 << 7,    /* a folder was opened; it is also examined */
    USE_CONNECTED = 1 << 8, /* a local socket: its path, @NAME, or TCP_PREFIX and a port */
    USE_REPLACED = 1 << 9,  /* it was truncated, renamed or removed, and so is also written */
    USE_REMOTE = 1 << 10,   /* it connected to another host: REMOTE_PREFIX and the address */
    USE_CLAIMED = 1 << 11,  /* a lock, an address to listen at, a pipe or a device */
    USE_UPDATED = 1 << 12,  /* a build wrote it on top of what it held before, as by appending */
    USE_CONSULTED = USE_READ | USE_EXAMINED | USE_MISSING,
} Use;

typedef struct {
    GHashTable *uses;     /* a Use for each real path, but for those in /proc, /sys and /dev */
    GHashTable *aliases;  /* by real path, the absolute name through a link by which it was read */
    GHashTable *readings; /* by real path, how often it was opened to be read, but for by git */
    guint threads;        /* started beside the first */
    guint processes;      /* started beside the first */
    guint left_running;   /* tasks that it started, and that outlived it */
    guint survivors;      /* tasks that the run before left, and that outlived this one too */
} Footprint;

Footprint *footprint_new();
void footprint_free(Footprint *footprint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Footprint, footprint_free)

void footprint_add(Footprint *footprint, const char *path, Use use);
guint footprint_readings(const Footprint *footprint, const char *path);
void footprint_set_readings(Footprint *footprint, const char *path, guint count);
/* Adds what `other` did to its paths. */
void footprint_merge(Footprint *footprint, const Footprint *other);

/* Whether the path was put to any of these uses. */
gboolean footprint_has(const Footprint *footprint, const char *path, Use uses);
/* The same for the path or any folder that holds it. */
gboolean footprint_has_within(const Footprint *footprint, const char *path, Use uses);
/* Whether this file was read, or the bytecode that stands for it. */
gboolean footprint_has_loaded(const Footprint *footprint, const char *path);
/* The first path, in order, that has this name and was put to any of these uses; or nullptr. */
const char *footprint_find_named(const Footprint *footprint, const char *name, Use uses);
/* The paths that were put to any of these uses, in order. They belong to the footprint. */
GPtrArray *footprint_paths(const Footprint *footprint, Use uses);
