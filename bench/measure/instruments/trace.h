/* One run of a Python command as the probe saw it (drivers/probe/record.h).
 *
 * Each moment of the run is in exactly one piece (timeline.h), so the figures add up. */
#pragma once

#include "../../../drivers/activity_names.h"
#include "../../result/profile.h"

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
    const char *name; /* a .pth or .start file's is its file name */
    const char *file; /* and this its path; otherwise nullptr */
    gint64 ns;
} TracePhase;

/* Who asked for a module. Stacks are as record.h describes them. */
typedef struct {
    const char *name;      /* what was asked for: a.b, for both a and a.b; or nullptr */
    const char *parent;    /* the import that was under way, __main__, or nullptr */
    const char *stack;     /* or nullptr */
    const TracePhase *pth; /* the file that asked, or nullptr */
} Request;

typedef struct {
    const char *name;    /* see IN_PROCESS */
    const char *process; /* nullptr in the one that lasted longest; otherwise its program's name */
    Request request;
    gboolean is_loaded;
    const char *importer; /* the module or .pth file that asked, or nullptr; from a detailed log */
    const char *arrival;  /* nullptr if its import failed; from a detailed log */
    const char *file;
} TraceModule;

typedef struct {
    Request request;
    const char *module;
} TraceEdge;

typedef struct {
    gint64 ns;
    guint count; /* 1 where a call of `unit` begins */
    TracePhase *phase;
    const char *module; /* or nullptr */
    Step step;
    Activity activity;
    const char *unit;   /* or nullptr */
    const char *stack;  /* or nullptr */
    const char *folder; /* that was being listed, or nullptr */
    gint64 entries;     /* in it */
    guint context;      /* see Frame */
    gboolean is_placed; /* its stack is final */
} TracePiece;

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
    const char *pth;  /* the .pth file that was running, or nullptr */
    gboolean plain_loader; /* SourceFileLoader itself, not a subclass */
    gboolean from_archive; /* through zipimport, and `file` is the archive */
    gboolean incidental;   /* imported by the compiler, such as a source file's codec */
    gboolean in_child;     /* of the first Python process */
} Arrival;

typedef struct {
    GPtrArray *arrivals;        /* Arrival, of every process, in order */
    int optimize;               /* sys.flags.optimize of the first process */
    gboolean declines_bytecode; /* and its sys.flags.dont_write_bytecode */
    GPtrArray *unfound;  /* the names that any process searched for in vain; from a detailed log */
    GPtrArray *programs; /* what each process ran: a script's path, a module's name or "-c" */
    GPtrArray *modules;  /* TraceModule, in the order in which their imports began */
    GArray *edges;       /* TraceEdge; to modules that were loaded already only if wanted */
    GPtrArray *phases;   /* TracePhase, in order */
    GArray *pieces;      /* TracePiece */
    /* The rest is of the process that lasted longest. */
    GPtrArray *spans; /* TraceSpan */
    /* These five are from a detailed log, and otherwise nullptr. */
    const char *executable;
    const char *invoked;        /* sys.executable, which may be a venv's link to that */
    const char *version;        /* sys.version */
    const char *abi;            /* sys.abiflags */
    const char *library_folder; /* which holds the standard library's, such as /usr/lib */
    GStringChunk *strings; /* owns all strings, which but for files and stacks are valid UTF-8 */
} Trace;

/* Reads records of a run that lasted from `start_ns` to `end_ns`. nullptr if it had no
 * Python process. Damaged records end the log. */
Trace *trace_parse(const char *records, gsize length, gint64 start_ns, gint64 end_ns);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

gboolean phase_is_pth(const char *name);
