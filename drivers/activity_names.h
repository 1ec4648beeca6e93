/* What a start is busy with, whichever module it is in: the one vocabulary of the probe and the
 * reports. Results store the names and the units, so these never change. */
#pragma once

#include <string.h>

/* Where one happens inside another, the later in this list gets the time; so a file that is opened
 * for a scan of metadata is part of that scan. The first two yield to whatever they set off, and
 * garbage collection interrupts anything. */
typedef enum {
    ACTIVITY_NONE,
    ACTIVITY_TEARDOWN,
    ACTIVITY_GARBAGE,
    ACTIVITY_COMPILING,
    ACTIVITY_CLASSES,
    ACTIVITY_FILES,
    ACTIVITY_LISTING,
    ACTIVITY_METADATA,
    ACTIVITY_REGEX,
    ACTIVITY_WAITING,
    ACTIVITY_CHILD,
    ACTIVITY_COUNT,
} Activity;

typedef struct {
    const char *name;
    const char *label; /* for people: what time is spent on */
} ActivityWords;

static inline const ActivityWords *activity_words(Activity activity)
{
    static const ActivityWords words[ACTIVITY_COUNT] = {
        [ACTIVITY_TEARDOWN] = {"module teardown", "clearing modules at exit"},
        [ACTIVITY_GARBAGE] = {"garbage collection", "garbage collection"},
        [ACTIVITY_COMPILING] = {"compiling", "compiling source code"},
        [ACTIVITY_CLASSES] = {"classes", "building classes"},
        [ACTIVITY_FILES] = {"file calls", "opening and examining files"},
        [ACTIVITY_LISTING] = {"folder listing", "listing folders"},
        [ACTIVITY_METADATA] = {"metadata scan", "scanning package metadata and plugins"},
        [ACTIVITY_REGEX] = {"regex", "compiling regular expressions"},
        [ACTIVITY_WAITING] = {"waiting", "waiting"},
        [ACTIVITY_CHILD] = {"child process", "running child processes"},
    };
    return &words[activity];
}

/* ACTIVITY_NONE for any other name, or nullptr. */
static inline Activity activity_by_name(const char *name)
{
    for (Activity each = ACTIVITY_NONE + 1; name && each < ACTIVITY_COUNT; each++)
        if (strcmp(activity_words(each)->name, name) == 0)
            return each;
    return ACTIVITY_NONE;
}

/* One call that the probe times. */
typedef enum {
    OPERATION_NONE,
    OPERATION_TEARDOWN,
    OPERATION_COLLECTION,
    OPERATION_COMPILE,
    OPERATION_CLASS,
    OPERATION_DATACLASS,
    OPERATION_ATTRS_CLASS,
    OPERATION_NAMED_TUPLE,
    OPERATION_FILE_CALL,
    OPERATION_LISTING,
    OPERATION_FINDER_CACHE, /* importlib's, which it fills from a listing */
    OPERATION_METADATA_FILE,
    OPERATION_METADATA_SEARCH,
    OPERATION_REGEX,
    OPERATION_SLEEP,
    OPERATION_AWAIT_THREAD,
    OPERATION_SPAWN,
    OPERATION_AWAIT_CHILD,
    OPERATION_COUNT,
} Operation;

typedef struct {
    Activity activity;
    const char *unit; /* what is counted, in the plural; or nullptr */
} OperationWords;

static inline const OperationWords *operation_words(Operation operation)
{
    static const OperationWords words[OPERATION_COUNT] = {
        [OPERATION_TEARDOWN] = {ACTIVITY_TEARDOWN},
        [OPERATION_COLLECTION] = {ACTIVITY_GARBAGE, "collections"},
        [OPERATION_COMPILE] = {ACTIVITY_COMPILING, "sources"},
        [OPERATION_CLASS] = {ACTIVITY_CLASSES, "classes"},
        [OPERATION_DATACLASS] = {ACTIVITY_CLASSES, "dataclasses"},
        [OPERATION_ATTRS_CLASS] = {ACTIVITY_CLASSES, "attrs classes"},
        [OPERATION_NAMED_TUPLE] = {ACTIVITY_CLASSES, "named tuples"},
        [OPERATION_FILE_CALL] = {ACTIVITY_FILES, "calls"},
        [OPERATION_LISTING] = {ACTIVITY_LISTING, "folders"},
        [OPERATION_FINDER_CACHE] = {ACTIVITY_LISTING},
        [OPERATION_METADATA_FILE] = {ACTIVITY_METADATA, "metadata files"},
        [OPERATION_METADATA_SEARCH] = {ACTIVITY_METADATA},
        [OPERATION_REGEX] = {ACTIVITY_REGEX, "regular expressions"},
        [OPERATION_SLEEP] = {ACTIVITY_WAITING, "sleeps"},
        [OPERATION_AWAIT_THREAD] = {ACTIVITY_WAITING, "thread waits"},
        [OPERATION_SPAWN] = {ACTIVITY_CHILD, "processes"},
        [OPERATION_AWAIT_CHILD] = {ACTIVITY_CHILD},
    };
    return &words[operation];
}
