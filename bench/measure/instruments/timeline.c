#include "timeline.h"

#include "../../../drivers/phase_names.h"

enum {
    /* A thread that has given up the CPU for less was taking a page fault, or the like. */
    LEAST_WAIT_NS = 200000,
    /* From the last record of a process to the waking of whoever waits for its end. */
    WAKING_NS = 8000000,
};

static gboolean outlasts(const Process *one, const Process *other)
{
    if (one->logged->has_exited != other->logged->has_exited)
        return one->logged->has_exited;
    return one->logged->last_ns > other->logged->last_ns;
}

/* Among those that began after `parent`, if that is not nullptr. */
static Process *last_to_end(const Timeline *timeline, const Process *parent)
{
    Process *last = nullptr;
    FOR_EACH (Process, process, timeline->alive) {
        if (parent && process->logged->first_ns <= parent->logged->first_ns)
            continue;
        if (!last || outlasts(process, last))
            last = process;
    }
    return last;
}

static gboolean is_in_program(const Process *process)
{
    return phase_by_name(process->phase->name) == PHASE_PROGRAM;
}

/* The stretch that its main thread is now idle for, unless it is in a plain sleep; or nullptr. */
static const Idle *idle_now(const Timeline *timeline, Process *process)
{
    const GArray *idles = process->logged->idles;
    guint64 now_ns = (guint64)timeline->now_ns;
    while (process->next_idle < idles->len &&
           g_array_index(idles, Idle, process->next_idle).end_ns < now_ns)
        process->next_idle++;
    const Frame *frame = thread_top(process->main_thread);
    if (process->next_idle == idles->len ||
        (frame->activity == ACTIVITY_WAITING && !frame->awaits_thread))
        return nullptr;
    const Idle *idle = &g_array_index(idles, Idle, process->next_idle);
    return idle->start_ns < now_ns ? idle : nullptr;
}

/* A read, a poll or a lock does not say what it waits for. It is taken to be what ends as it does.
 */
static gboolean wakes_at(const Timeline *timeline, Process *process, guint64 end_ns)
{
    const Idle *idle = idle_now(timeline, process);
    return idle && end_ns <= idle->end_ns + LEAST_WAIT_NS && end_ns + WAKING_NS >= idle->end_ns;
}

/* A child's own start and exit are the price of starting a process, and stay with its parent. */
static Process *awaited_process(Timeline *timeline)
{
    Process *process = last_to_end(timeline, nullptr);
    if (!process)
        return timeline->unborn ? nullptr : timeline->leader;
    timeline->leader = process;
    for (Process *child; (child = last_to_end(timeline, process)) && is_in_program(child);) {
        if (thread_top(process->main_thread)->activity != ACTIVITY_CHILD &&
            !wakes_at(timeline, process, child->logged->last_ns))
            break;
        process->main_thread->has_blocked = TRUE;
        process = child;
    }
    return process;
}

static Thread *awaited_thread(const Timeline *timeline, Process *process)
{
    const Frame *frame = thread_top(process->main_thread);
    Thread *other = process->last_importer;
    if (!frame->awaits_thread && !(other && wakes_at(timeline, process, other->last_ns)))
        return process->main_thread;
    process->main_thread->has_blocked = TRUE;
    if (frame->awaited)
        other = g_hash_table_lookup(process->threads, GUINT_TO_POINTER(frame->awaited));
    return other && thread_top(other)->module ? other : process->main_thread;
}

static TracePiece piece_of(const Process *process, const Thread *thread)
{
    const Frame *frame = thread_top(thread);
    TracePiece piece = {
        .phase = frame->pth ? frame->pth : process->phase,
        .step = frame->step,
        .activity = frame->activity,
        .unit = frame->unit,
        .context = frame->context,
    };
    if (frame->module)
        piece.module = frame->module->name;
    else if (!frame->pth && is_in_program(process))
        piece.module = process->main_name;
    /* Until a tick says better, the last one does. */
    if (thread->last_context == frame->context && frame->step == STEP_EXECUTE)
        piece.stack = thread->last_stack;
    return piece;
}

void timeline_advance(Timeline *timeline, gint64 until_ns)
{
    gint64 ns = CLAMP(until_ns, timeline->now_ns, timeline->end_ns) - timeline->now_ns;
    if (!ns)
        return;
    timeline->now_ns += ns;
    Process *process = awaited_process(timeline);
    TracePiece piece = {.phase = timeline->before_python};
    if (process) {
        Thread *thread = awaited_thread(timeline, process);
        piece = piece_of(process, thread);
        gboolean is_unexplained =
            piece.activity == ACTIVITY_NONE || piece.activity == ACTIVITY_CLASSES;
        if (is_unexplained && ns >= LEAST_WAIT_NS && thread == process->main_thread &&
            idle_now(timeline, process)) {
            piece.activity = ACTIVITY_WAITING;
            piece.unit = nullptr;
        }
        thread->has_blocked |= piece.activity >= ACTIVITY_WAITING;
    }
    piece.ns = ns;
    piece.phase->ns += ns;
    g_array_append_val(timeline->pieces, piece);
}

static gboolean takes_over(Activity inner, Activity outer)
{
    return inner == ACTIVITY_GARBAGE || inner >= outer;
}

static void count_call(Timeline *timeline, const Thread *thread)
{
    Process *process = awaited_process(timeline);
    if (!process || (thread != process->main_thread && thread != awaited_thread(timeline, process)))
        return;
    TracePiece piece = piece_of(process, thread);
    piece.count = 1;
    g_array_append_val(timeline->pieces, piece);
}

void timeline_begin_operation(Timeline *timeline, Thread *thread, Operation operation,
                              guint32 awaited)
{
    const OperationWords *words = operation_words(operation);
    Frame frame = *thread_top(thread);
    frame.span = nullptr;
    frame.is_operation = TRUE;
    frame.is_import = FALSE;
    frame.first_piece = timeline->pieces->len;
    gboolean is_counted = words->unit && takes_over(words->activity, frame.activity);
    if (is_counted || words->activity > frame.activity) {
        frame.activity = words->activity;
        frame.unit = words->unit;
    }
    frame.awaits_thread = operation == OPERATION_AWAIT_THREAD;
    frame.awaited = awaited;
    g_array_append_val(thread->frames, frame);
    if (is_counted)
        count_call(timeline, thread);
}

static TracePiece *piece_at(const Timeline *timeline, guint index)
{
    return &g_array_index(timeline->pieces, TracePiece, index);
}

void timeline_end_operation(Timeline *timeline, Thread *thread, const char *stack,
                            const char *folder, gint64 entries)
{
    const Frame *frame = thread_top(thread);
    if (!frame->is_operation)
        return;
    for (guint i = frame->first_piece; (stack || folder) && i < timeline->pieces->len; i++) {
        TracePiece *piece = piece_at(timeline, i);
        if (piece->context != frame->context)
            continue;
        if (stack && !piece->is_placed) {
            piece->stack = stack;
            piece->is_placed = TRUE;
        }
        if (folder) {
            piece->folder = folder;
            piece->entries = entries;
        }
    }
    g_array_set_size(thread->frames, thread->frames->len - 1);
}

/* Its work is spread over generators and properties, which cannot be wrapped. */
static gboolean is_scanning_metadata(const char *stack)
{
    static const char *const folders[] = {"/importlib/metadata/", "/importlib_metadata/",
                                          "/pkg_resources/"};
    for (const char *line = stack, *end; (end = strchr(line, '\n')); line = end + 1)
        for (gsize i = 0; *line == FRAME_OF_FUNCTION && i < G_N_ELEMENTS(folders); i++)
            if (g_strstr_len(line, end - line, folders[i]))
                return TRUE;
    return FALSE;
}

/* A wait ends in a tick, so it lies in the longest piece since the one before. */
static void split_off_wait(Timeline *timeline, const Thread *thread, gint64 waited_ns)
{
    TracePiece *longest = nullptr;
    for (guint i = thread->first_piece; i < timeline->pieces->len; i++)
        if (!longest || piece_at(timeline, i)->ns > longest->ns)
            longest = piece_at(timeline, i);
    if (!longest || (longest->activity != ACTIVITY_NONE && longest->activity != ACTIVITY_CLASSES))
        return;
    TracePiece wait = *longest;
    wait.activity = ACTIVITY_WAITING;
    wait.unit = nullptr;
    wait.ns = MIN(waited_ns, longest->ns);
    longest->ns -= wait.ns;
    g_array_append_val(timeline->pieces, wait);
}

void timeline_tick(Timeline *timeline, Thread *thread, const char *stack, gint64 waited_ns)
{
    guint context = thread_top(thread)->context;
    gboolean is_scan = stack && is_scanning_metadata(stack);
    gboolean had_the_time = FALSE;
    for (guint i = thread->first_piece; i < timeline->pieces->len; i++) {
        TracePiece *piece = piece_at(timeline, i);
        had_the_time |= piece->context == context;
        if (piece->context != context || piece->is_placed)
            continue;
        if (piece->step == thread_top(thread)->step)
            piece->stack = stack;
        piece->is_placed = TRUE;
        if (is_scan && piece->activity == ACTIVITY_NONE)
            piece->activity = ACTIVITY_METADATA;
    }
    if (had_the_time && waited_ns >= LEAST_WAIT_NS && !thread->has_blocked)
        split_off_wait(timeline, thread, waited_ns);
    thread->first_piece = timeline->pieces->len;
    thread->has_blocked = FALSE;
    thread->last_stack = stack;
    thread->last_context = context;
}
