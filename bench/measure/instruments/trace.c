#include "trace.h"

#include "../../../drivers/phase_names.h"
#include "../../../drivers/probe/record.h"

const char *const step_names[STEP_COUNT] = {"find", "read",       "unmarshal", "compile",
                                            "load", "initialize", "execute"};

enum {
    FIELDS = 4
};

typedef struct {
    Record head;
    const char *field[FIELDS];
} Event;

/* An open span, and where the time inside it goes. */
typedef struct {
    TraceSpan *span;
    TraceModule *module; /* or NULL */
    Step step;
    TracePhase *pth;
    gboolean is_import, has_searched;
    const char *parent, *importer;
} Frame;

typedef struct {
    guint number;
    GArray *frames;
} Thread;

typedef struct {
    Trace *trace;
    GHashTable *modules, *phases, *threads;
    TracePhase *phase;
    TraceSpan *phase_span;
    gint64 start_ns, end_ns, now_ns;
    guint32 first_process;
} Parser;

gboolean phase_is_pth(const char *name)
{
    return strchr(name, '.') != NULL;
}

static gboolean next_event(const char **at, const char *end, Event *event)
{
    if (end - *at < (gssize)sizeof(Record))
        return FALSE;
    memcpy(&event->head, *at, sizeof(Record));
    const char *text = *at + sizeof(Record);
    if (!event->head.kind || event->head.field_bytes > (gsize)(end - text))
        return FALSE;
    *at = text + event->head.field_bytes;
    for (int i = 0; i < FIELDS; i++) {
        const char *nul = text < *at ? memchr(text, 0, *at - text) : NULL;
        event->field[i] = nul ? text : "";
        text = nul ? nul + 1 : *at;
    }
    return TRUE;
}

static gboolean find_longest_process(const char *at, const char *end, guint32 *process)
{
    g_autoptr(GHashTable) starts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    guint64 longest = 0;
    for (Event event; next_event(&at, end, &event);) {
        gpointer key = GUINT_TO_POINTER(event.head.process);
        guint64 *start = g_hash_table_lookup(starts, key);
        if (!start) {
            g_hash_table_insert(starts, key, g_memdup2(&event.head.ns, sizeof event.head.ns));
        } else if (event.head.ns >= *start && event.head.ns - *start >= longest) {
            longest = event.head.ns - *start;
            *process = event.head.process;
        }
    }
    return longest > 0;
}

static const char *keep(Parser *parser, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_string_chunk_insert_const(parser->trace->strings, valid);
}

/* Modules and phases both start with their name. */
static gpointer find_or_add(GHashTable *known, GPtrArray *list, const char *name, gsize size)
{
    const char **item = g_hash_table_lookup(known, name);
    if (!item) {
        item = g_malloc0(size);
        *item = name;
        g_hash_table_insert(known, (char *)name, item);
        g_ptr_array_add(list, item);
    }
    return item;
}

static TraceModule *module_named(Parser *parser, const char *name)
{
    return find_or_add(parser->modules, parser->trace->modules, keep(parser, name),
                       sizeof(TraceModule));
}

static TracePhase *phase_named(Parser *parser, const char *name)
{
    return find_or_add(parser->phases, parser->trace->phases, keep(parser, name),
                       sizeof(TracePhase));
}

static TraceSpan *open_span(Parser *parser, const char *category, const char *name, guint thread)
{
    TraceSpan span = {keep(parser, category), keep(parser, name), parser->now_ns - parser->start_ns,
                      parser->end_ns - parser->start_ns, thread};
    g_ptr_array_add(parser->trace->spans, g_memdup2(&span, sizeof span));
    return parser->trace->spans->pdata[parser->trace->spans->len - 1];
}

static void enter_phase(Parser *parser, const char *name)
{
    if (parser->phase_span)
        parser->phase_span->end_ns = parser->now_ns - parser->start_ns;
    parser->phase = phase_named(parser, name);
    parser->phase_span = open_span(parser, "phase", name, 0);
}

static Frame *top(const Thread *thread)
{
    guint depth = thread ? thread->frames->len : 0;
    return depth ? &g_array_index(thread->frames, Frame, depth - 1) : NULL;
}

static void pass_time(Parser *parser, const Frame *frame, gint64 until_ns)
{
    gint64 ns = CLAMP(until_ns, parser->now_ns, parser->end_ns) - parser->now_ns;
    parser->now_ns += ns;
    TracePhase *phase = frame && frame->pth ? frame->pth : parser->phase;
    phase->ns += ns;
    if (frame && frame->module) {
        frame->module->step_ns[frame->step] += ns;
        phase->in_imports_ns += ns;
    }
}

static void begin_import(Parser *parser, Frame *frame, const Frame *outer, const Event *event)
{
    /* `import a.b` loads a before it searches for b, and then b is not what wanted a. */
    if (outer && !(outer->is_import && !outer->has_searched))
        frame->parent = outer->module ? outer->module->name : NULL;
    frame->importer = *event->field[2] ? keep(parser, event->field[2]) : NULL;
    if (frame->pth && (!frame->parent || g_str_equal(frame->parent, "site"))) {
        frame->parent = "site";
        frame->importer = frame->pth->name;
    } else if (!frame->parent && g_str_equal(parser->phase->name, phase_name(PHASE_PROGRAM))) {
        frame->parent = "__main__";
    }
    frame->is_import = TRUE;
    frame->module = module_named(parser, event->field[1]);
    if (!frame->module->arrival) {
        frame->module->parent = frame->parent;
        frame->module->importer = frame->importer;
    }
}

static void begin(Parser *parser, Thread *thread, const Event *event)
{
    const char *step = event->field[0], *subject = event->field[1];
    Frame *outer = top(thread), frame = outer ? *outer : (Frame){0};
    frame.span = open_span(parser, step, *subject ? subject : step, thread->number);
    frame.is_import = frame.has_searched = FALSE;
    frame.step = STEP_EXECUTE;
    if (g_str_equal(step, "import")) {
        begin_import(parser, &frame, outer, event);
    } else if (g_str_equal(step, "pth")) {
        frame.pth = phase_named(parser, subject);
        frame.module = NULL;
        frame.parent = NULL;
    } else {
        for (Step each = 0; each < STEP_COUNT; each++)
            frame.step = g_str_equal(step, step_names[each]) ? each : frame.step;
        if (outer)
            outer->has_searched = TRUE;
    }
    g_array_append_val(thread->frames, frame);
}

static void end(Parser *parser, Thread *thread, gboolean failed)
{
    Frame *frame = top(thread);
    if (!frame)
        return;
    frame->span->end_ns = parser->now_ns - parser->start_ns;
    if (failed && frame->is_import && frame->has_searched)
        frame->module->arrival = NULL;
    g_array_set_size(thread->frames, thread->frames->len - 1);
}

static void add_arrival(Parser *parser, const Event *event, const Frame *frame)
{
    Arrival arrival = {
        .name = keep(parser, event->field[0]),
        .how = keep(parser, event->field[1]),
        .file = g_string_chunk_insert_const(parser->trace->strings, event->field[2]),
        .pth = frame && frame->pth ? frame->pth->name : NULL,
        .plain_loader = strchr(event->field[3], MODULE_PLAIN_LOADER) != NULL,
        .from_archive = strchr(event->field[3], MODULE_FROM_ARCHIVE) != NULL,
        .incidental = strchr(event->field[3], MODULE_INCIDENTAL) != NULL,
        .in_child = event->head.process != parser->first_process,
    };
    g_ptr_array_add(parser->trace->arrivals, g_memdup2(&arrival, sizeof arrival));
}

static void arrive(Parser *parser, const Thread *thread, const Event *event)
{
    TraceModule *module = module_named(parser, event->field[0]);
    const Frame *frame = top(thread);
    /* Loaded without an import of its own, as by runpy or by its file's path. */
    if (!module->arrival && frame && frame->module && frame->module != module)
        module->parent = module->importer = frame->module->name;
    module->arrival = keep(parser, event->field[1]);
    module->file = keep(parser, event->field[2]);
}

static void thread_free(gpointer thread)
{
    g_array_unref(((Thread *)thread)->frames);
    g_free(thread);
}

static Thread *thread_of(Parser *parser, guint32 id)
{
    Thread *thread = g_hash_table_lookup(parser->threads, GUINT_TO_POINTER(id));
    if (!thread) {
        thread = g_new(Thread, 1);
        *thread =
            (Thread){g_hash_table_size(parser->threads), g_array_new(FALSE, FALSE, sizeof(Frame))};
        g_hash_table_insert(parser->threads, GUINT_TO_POINTER(id), thread);
    }
    return thread;
}

static void handle(Parser *parser, const Event *event)
{
    Thread *thread = thread_of(parser, event->head.thread);
    pass_time(parser, top(thread), (gint64)event->head.ns);
    switch (event->head.kind) {
    case RECORD_PHASE:
        /* After an exec, what was open never ends. */
        while (g_str_equal(event->field[0], phase_name(PHASE_CORE)) && top(thread))
            end(parser, thread, FALSE);
        enter_phase(parser, event->field[0]);
        break;
    case RECORD_BEGIN:
        begin(parser, thread, event);
        break;
    case RECORD_END:
        end(parser, thread, *event->field[0]);
        break;
    case RECORD_MODULE:
        arrive(parser, thread, event);
        add_arrival(parser, event, top(thread));
        break;
    case RECORD_EXECUTABLE:
        parser->trace->executable = keep(parser, event->field[0]);
        parser->trace->version = keep(parser, event->field[1]);
        parser->trace->abi = keep(parser, event->field[2]);
        parser->trace->library_folder = keep(parser, event->field[3]);
        break;
    default:
        break;
    }
}

Trace *trace_parse(const char *records, gsize length, gint64 start_ns, gint64 end_ns)
{
    guint32 process = 0;
    if (!find_longest_process(records, records + length, &process))
        return NULL;
    Trace *trace = g_new(Trace, 1);
    *trace = (Trace){
        .arrivals = g_ptr_array_new_with_free_func(g_free),
        .unfound = g_ptr_array_new(),
        .modules = g_ptr_array_new_with_free_func(g_free),
        .phases = g_ptr_array_new_with_free_func(g_free),
        .spans = g_ptr_array_new_with_free_func(g_free),
        .strings = g_string_chunk_new(1 << 14),
    };
    /* Equal names are one pointer, so the tables hash pointers. */
    g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) phases = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, thread_free);
    Parser parser = {
        .trace = trace,
        .modules = modules,
        .phases = phases,
        .threads = threads,
        .start_ns = start_ns,
        .end_ns = end_ns,
        .now_ns = start_ns,
    };
    enter_phase(&parser, phase_name(PHASE_EXEC));
    const char *at = records;
    for (Event event; next_event(&at, records + length, &event);) {
        if (!parser.first_process)
            parser.first_process = event.head.process;
        if (event.head.kind == RECORD_OPTIMIZE && event.head.process == parser.first_process) {
            trace->optimize = CLAMP(*event.field[0] - '0', 0, 2);
            trace->declines_bytecode = *event.field[1] != '\0';
        }
        if (event.head.kind == RECORD_NOT_FOUND)
            g_ptr_array_add(trace->unfound, (char *)keep(&parser, event.field[0]));
        if (event.head.process == process)
            handle(&parser, &event);
        else if (event.head.kind == RECORD_MODULE)
            add_arrival(&parser, &event, NULL);
    }
    pass_time(&parser, NULL, end_ns);
    return trace;
}

void trace_free(Trace *trace)
{
    g_ptr_array_unref(trace->arrivals);
    g_ptr_array_unref(trace->unfound);
    g_ptr_array_unref(trace->modules);
    g_ptr_array_unref(trace->phases);
    g_ptr_array_unref(trace->spans);
    g_string_chunk_free(trace->strings);
    g_free(trace);
}
