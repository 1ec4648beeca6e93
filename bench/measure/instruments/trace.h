/* One run of a Python command as the probe saw it (drivers/probe/record.h).
 *
 * Each moment of the run belongs to exactly one phase, and to at most one step of one module, so
 * the figures add up. Where threads import at once, a moment goes to the thread that logs next. */
#pragma once

#include "../../common.h"

typedef enum {
    STEP_FIND,
    STEP_READ,
    STEP_UNMARSHAL,
    STEP_COMPILE,
    STEP_LOAD,       /* of a built-in or extension module: dlopen, and its init function */
    STEP_INITIALIZE, /* its exec slots */
    STEP_EXECUTE,    /* the module's body, and importlib's own bookkeeping */
    STEP_COUNT,
} Step;

extern const char *const step_names[STEP_COUNT];

typedef struct {
    const char *name;
    const char *parent;   /* the import that was under way, __main__, or NULL */
    const char *importer; /* the module or .pth file that asked, or NULL; from a detailed log */
    const char *arrival;  /* NULL if its import failed; from a detailed log */
    const char *file;
    gint64 step_ns[STEP_COUNT]; /* its own time, without what it imports */
} TraceModule;

typedef struct {
    const char *name;     /* a .pth file's is its file name */
    gint64 ns;            /* all of it */
    gint64 in_imports_ns; /* the part that belongs to modules */
} TracePhase;

typedef struct {
    const char *category, *name;
    gint64 start_ns, end_ns; /* from the launch */
    guint thread;            /* from 0, in order of appearance */
} TraceSpan;

/* How one module's code reached one process; from a detailed log. */
typedef struct {
    const char *name;
    const char *how;  /* source, pyc, zip, frozen, static, builtin, extension, namespace or other */
    const char *file; /* as importlib spelled it, or "" */
    const char *pth;  /* the .pth file that was running, or NULL */
    gboolean plain_loader; /* SourceFileLoader itself, not a subclass */
    gboolean from_archive; /* through zipimport, and `file` is the archive */
    gboolean incidental;   /* imported by the compiler, such as a source file's codec */
    gboolean in_child;     /* of the first Python process */
} Arrival;

typedef struct {
    GPtrArray *arrivals;        /* Arrival, of every process, in order */
    int optimize;               /* sys.flags.optimize of the first process */
    gboolean declines_bytecode; /* and its sys.flags.dont_write_bytecode */
    GPtrArray *unfound; /* the names that any process searched for in vain; from a detailed log */
    /* The rest is of the process that lasted longest. */
    GPtrArray *modules; /* TraceModule, in the order in which their imports began */
    GPtrArray *phases;  /* TracePhase, in order */
    GPtrArray *spans;   /* TraceSpan */
    /* These four are from a detailed log, and otherwise NULL. */
    const char *executable;
    const char *version;        /* sys.version */
    const char *abi;            /* sys.abiflags */
    const char *library_folder; /* which holds the standard library's, such as /usr/lib */
    GStringChunk *strings;      /* owns all strings, which but for files are valid UTF-8 */
} Trace;

/* Reads records of a run that lasted from `start_ns` to `end_ns`. NULL if it had no
 * Python process. Damaged records end the log. */
Trace *trace_parse(const char *records, gsize length, gint64 start_ns, gint64 end_ns);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

gboolean phase_is_pth(const char *name);
