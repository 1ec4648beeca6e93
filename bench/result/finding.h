/* A finding is something about a measurement that its reader should know: a code, with values.
 * A new one is a member of FindingCode and a row of the table in finding.c. */
#pragma once

#include "../common.h"

/* Each comment lists the values in order. */
typedef enum {
    FINDING_TEXT,                 /* a whole sentence, such as a note in a result file */
    FINDING_EVICTION_UNCONFIRMED, /* none */
    FINDING_NO_FUNCTIONS,         /* the cause */
    FINDING_COMPILES,             /* who; the modules; the command that compiles them */
    FINDING_BYTECODE_LEVELLED,    /* the same */
    FINDING_UNREAD_CHANGE,        /* the changed files */
    FINDING_FAILED_IN_COMPANY,    /* the arm; how it failed */
    FINDING_BYTECODE_FROM_CACHE,  /* who; the files; the command that compiles them */
    FINDING_LEFT_ON_DISK,         /* the strategy; the packages */
    FINDING_ONE_PYTHON,           /* which; why no other */
    FINDING_SHIM,                 /* who; the real executable */
    FINDING_DEBUG_BUILD,          /* the interpreter */
    FINDING_NO_PGO,               /* the interpreter; its version, such as 3.13 */
    FINDING_DIFFERENT_BUILDS,     /* the differences */
    FINDING_UNEVEN_PTH_FILES,     /* the files, each with who runs it */
    FINDING_OF_COMMAND,           /* one command of several; the sentence of its finding */
    FINDING_NOT_COUNTED,          /* the event; the cause */

    /* Those of doctor alone, which follow the name of their topic. */
    FINDING_NONE,               /* none */
    FINDING_COUNTERS,           /* their scope */
    FINDING_NO_COUNTERS,        /* the cause; the metric to use */
    FINDING_PINNING,            /* none */
    FINDING_NO_PINNING,         /* none */
    FINDING_RESOLUTION_FINE,    /* percent; seconds; rounds */
    FINDING_RESOLUTION_COARSE,  /* the same */
    FINDING_RESOLUTION_UNKNOWN, /* none */
    FINDING_WATCHING,           /* none */
    FINDING_NO_WATCHING,        /* the cause */
    FINDING_PERF,               /* none */
    FINDING_NO_PERF,            /* none */
    FINDING_VALGRIND,           /* none */
    FINDING_NO_VALGRIND,        /* none */
    FINDING_FETCHER,            /* the tool */
    FINDING_NO_FETCHER,         /* none */
    FINDING_RELEASE_BUILD,      /* its compiler */
    FINDING_DRIVERS,            /* the linkage */
    FINDING_NO_DRIVERS,         /* the strategies; the cause */
    FINDING_START_FAILS,        /* how; the executable */
    FINDING_PTH_FILE,           /* the file; ms */
    FINDING_CHEAP_PTH_FILE,     /* the same */
    FINDING_PTH_FILE_IMPORTS,   /* the file; the modules; ms with them; ms without */
    FINDING_BYTECODE,           /* none */
    FINDING_NO_BYTECODE,        /* the modules; the command that compiles them */
    FINDING_BYTECODE_FORBIDDEN, /* none */
    FINDING_CODES,
} FindingCode;

typedef struct {
    FindingCode code;
    GStrv values; /* valid UTF-8 */
} Finding;

/* Copies `values`, which end in nullptr. Findings are published, so a value keeps only its first
 * line, and an error's message is safe to pass (message.h). */
Finding *finding_new(FindingCode code, const char *const *values);
/* The same, with the given strings as its values. */
#define FINDING(code, ...)                                                                         \
    finding_new(code, (const char *const[]){__VA_ARGS__ __VA_OPT__(, ) nullptr})
void finding_free(Finding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finding, finding_free)

gboolean finding_equal(const Finding *one, const Finding *other);
/* A name that never changes, such as "no-functions". */
const char *finding_name(FindingCode code);
/* Free it. */
char *finding_sentence(const Finding *finding);
