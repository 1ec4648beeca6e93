/* Gives each moment of a run to what the start was then waiting for, as a TracePiece.
 *
 * That is the main thread of the Python process that will end last. While that thread waits for a
 * Python child's program, or for another thread's import, it is that one's. */
#pragma once

#include "events.h"
#include "trace.h"

/* An open span, and where the time inside it goes. */
typedef struct {
    TraceSpan *span;     /* or nullptr */
    TraceModule *module; /* or nullptr */
    Step step;
    TracePhase *pth;
    gboolean is_import, has_searched;
    Request request; /* of the innermost import */

    gboolean is_operation;
    Activity activity;
    const char *unit;
    gboolean awaits_thread;
    guint32 awaited; /* the id of that thread, or 0 for any */
    guint context;   /* stands for the innermost import or .pth file; a stack holds within one */
    guint first_piece;
} Frame;

typedef struct {
    guint number;
    guint64 last_ns; /* of its last record in the whole run */
    GArray *frames;  /* the first is that of no span */

    /* Since its last tick. */
    guint first_piece;
    gboolean has_blocked; /* in a call that is known to wait */
    const char *last_stack;
    guint last_context;
} Thread;

typedef struct {
    const LoggedProcess *logged;
    guint events_left;
    const char *label;     /* as TraceModule's `process` */
    const char *main_name; /* of its __main__ */
    TracePhase *phase;
    GHashTable *threads;
    Thread *main_thread;
    guint next_idle;       /* the first of its Idles that is not over */
    Thread *last_importer; /* the other thread that logged last within an import, or nullptr */
} Process;

typedef struct {
    GArray *pieces;
    gint64 now_ns, end_ns;
    GPtrArray *alive; /* Process */
    Process *leader;  /* the last that had the time, or nullptr */
    guint unborn;     /* processes that have yet to log */
    TracePhase *before_python;
    guint contexts;
} Timeline;

static inline Frame *thread_top(const Thread *thread)
{
    return &g_array_index(thread->frames, Frame, thread->frames->len - 1);
}

void timeline_advance(Timeline *timeline, gint64 until_ns);

/* These take the events of their names. The texts must outlive the pieces. */
void timeline_begin_operation(Timeline *timeline, Thread *thread, Operation operation,
                              guint32 awaited);
/* `stack` and `folder` may be nullptr. */
void timeline_end_operation(Timeline *timeline, Thread *thread, const char *stack,
                            const char *folder, gint64 entries);
void timeline_tick(Timeline *timeline, Thread *thread, const char *stack, gint64 waited_ns);
