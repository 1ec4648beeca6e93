#include "trace.h"

#include "../../../drivers/phase_names.h"
#include "../../paths.h"
#include "timeline.h"

const char *const step_names[STEP_COUNT] = {"find", "read",       "unmarshal", "compile",
                                            "load", "initialize", "execute"};

typedef struct {
    Trace *trace;
    Timeline timeline;
    GHashTable *modules, *phases, *processes;
    const Process *first, *longest;
    TraceSpan *phase_span;
    gint64 start_ns;
} Parser;

gboolean phase_is_pth(const char *name)
{
    return strchr(name, '.') != nullptr;
}

static const char *keep_bytes(Parser *parser, const char *text)
{
    return *text ? g_string_chunk_insert_const(parser->trace->strings, text) : nullptr;
}

static const char *keep(Parser *parser, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_string_chunk_insert_const(parser->trace->strings, valid);
}

static const char *name_within(Parser *parser, const Process *process, const char *name)
{
    if (!process->label)
        return keep(parser, name);
    g_autofree char *whole = g_strconcat(name, IN_PROCESS, process->label, nullptr);
    return keep(parser, whole);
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

static TraceModule *module_named(Parser *parser, const Process *process, const char *name)
{
    TraceModule *module = find_or_add(parser->modules, parser->trace->modules,
                                      name_within(parser, process, name), sizeof(TraceModule));
    module->process = process->label;
    return module;
}

static TracePhase *phase_named(Parser *parser, const char *name)
{
    return find_or_add(parser->phases, parser->trace->phases, keep(parser, name),
                       sizeof(TracePhase));
}

static gint64 elapsed_ns(const Parser *parser)
{
    return parser->timeline.now_ns - parser->start_ns;
}

static TraceSpan *open_span(Parser *parser, const char *category, const char *name, guint thread)
{
    TraceSpan span = {keep(parser, category), keep(parser, name), elapsed_ns(parser),
                      parser->timeline.end_ns - parser->start_ns, thread};
    g_ptr_array_add(parser->trace->spans, g_memdup2(&span, sizeof span));
    return parser->trace->spans->pdata[parser->trace->spans->len - 1];
}

static void open_phase_span(Parser *parser, const char *name)
{
    if (parser->phase_span)
        parser->phase_span->end_ns = elapsed_ns(parser);
    parser->phase_span = open_span(parser, "phase", name, 0);
}

static void pop(Parser *parser, Thread *thread)
{
    if (thread_top(thread)->span)
        thread_top(thread)->span->end_ns = elapsed_ns(parser);
    g_array_set_size(thread->frames, thread->frames->len - 1);
}

static void enter_phase(Parser *parser, Process *process, Thread *thread, const char *name)
{
    /* After an exec, what was open never ends; nor does a step of finalization that was missed. */
    Phase phase = phase_by_name(name);
    while ((phase == PHASE_CORE || phase == PHASE_EXIT) && thread->frames->len > 1)
        pop(parser, thread);
    process->phase = phase_named(parser, name);
    thread_top(thread)->context = ++parser->timeline.contexts;
    if (process == parser->longest)
        open_phase_span(parser, name);
}

/* Who is asking for a module, if that happens in this frame. */
static Request request_from(const Process *process, const Frame *frame, const char *stack)
{
    /* An extension module has no frame, so the stack is that of its own importer. */
    gboolean is_native = frame->step == STEP_LOAD || frame->step == STEP_INITIALIZE;
    Request request = {.parent = frame->module ? frame->module->name : nullptr,
                       .stack = is_native ? nullptr : stack};
    if (frame->pth && !request.parent) {
        request.parent = "site";
        request.pth = frame->pth;
    } else if (!request.parent && phase_by_name(process->phase->name) == PHASE_PROGRAM) {
        request.parent = process->main_name;
    }
    return request;
}

static void add_edge(Parser *parser, const Request *request, const char *module)
{
    TraceEdge edge = {.request = *request, .module = module};
    g_array_append_val(parser->trace->edges, edge);
}

static void begin_import(Parser *parser, const Process *process, Frame *frame, const Event *event)
{
    /* `import a.b` loads a before it searches for b, and then b is not what wanted a. */
    if (!frame->is_import || frame->has_searched) {
        frame->request = request_from(process, frame, keep_bytes(parser, event->field[3]));
        frame->request.name = keep(parser, event->field[1]);
    }
    TraceModule *module = frame->module = module_named(parser, process, event->field[1]);
    add_edge(parser, &frame->request, module->name);
    if (module->arrival || module->is_loaded)
        return;
    module->request = frame->request;
    if (frame->request.pth)
        module->importer = frame->request.pth->name;
    else
        module->importer = *event->field[2] ? keep(parser, event->field[2]) : nullptr;
}

static void begin(Parser *parser, const Process *process, Thread *thread, const Event *event)
{
    const char *step = event->field[0], *subject = event->field[1];
    Frame frame = *thread_top(thread);
    gboolean is_import = g_str_equal(step, "import"), is_pth = g_str_equal(step, "pth");
    if (is_import) {
        begin_import(parser, process, &frame, event);
    } else if (is_pth) {
        frame.pth = phase_named(parser, subject);
        frame.pth->file = keep_bytes(parser, event->field[2]);
        frame.module = nullptr;
    } else {
        thread_top(thread)->has_searched = TRUE;
    }
    if (is_import || is_pth) {
        frame.context = ++parser->timeline.contexts;
        frame.activity = ACTIVITY_NONE;
        frame.unit = nullptr;
    }
    frame.step = STEP_EXECUTE;
    for (Step each = 0; each < STEP_COUNT; each++)
        if (g_str_equal(step, step_names[each]))
            frame.step = each;
    frame.is_import = is_import;
    frame.has_searched = frame.is_operation = FALSE;
    frame.span = process == parser->longest
                     ? open_span(parser, step, *subject ? subject : step, thread->number)
                     : nullptr;
    g_array_append_val(thread->frames, frame);
}

static void end(Parser *parser, Thread *thread, gboolean failed)
{
    const Frame *frame = thread_top(thread);
    if (thread->frames->len == 1)
        return;
    if (frame->is_import && frame->has_searched) {
        frame->module->is_loaded = !failed;
        if (failed)
            frame->module->arrival = nullptr;
    }
    pop(parser, thread);
}

static void arrive(Parser *parser, const Process *process, const Frame *frame, const Event *event)
{
    Arrival arrival = {
        .name = keep(parser, event->field[0]),
        .how = keep(parser, event->field[1]),
        .file = g_string_chunk_insert_const(parser->trace->strings, event->field[2]),
        .pth = frame->pth && process == parser->longest ? frame->pth->name : nullptr,
        .plain_loader = strchr(event->field[3], MODULE_PLAIN_LOADER) != nullptr,
        .from_archive = strchr(event->field[3], MODULE_FROM_ARCHIVE) != nullptr,
        .incidental = strchr(event->field[3], MODULE_INCIDENTAL) != nullptr,
        .in_child = process != parser->first,
    };
    g_ptr_array_add(parser->trace->arrivals, g_memdup2(&arrival, sizeof arrival));
    TraceModule *module = module_named(parser, process, arrival.name);
    /* Loaded without an import of its own, as by runpy or by its file's path. */
    if (!module->arrival && frame->module && frame->module != module)
        module->request.parent = module->importer = frame->module->name;
    module->arrival = arrival.how;
    module->file = arrival.file;
}

/* To ask for a.b is to ask for a. */
static void add_edges(Parser *parser, const Process *process, const Frame *frame,
                      const Event *event)
{
    if (frame->is_import && !frame->has_searched)
        return;
    Request request = request_from(process, frame, keep_bytes(parser, event->field[1]));
    g_autofree char *name = g_strdup(event->field[0]);
    for (char *dot = name + strlen(name); dot; dot = strrchr(name, '.')) {
        *dot = '\0';
        add_edge(parser, &request, name_within(parser, process, name));
    }
}

static void describe_interpreter(Parser *parser, const Process *process, const Event *event)
{
    Trace *trace = parser->trace;
    if (event->head.kind == RECORD_OPTIMIZE && process == parser->first) {
        trace->optimize = CLAMP(*event->field[0] - '0', 0, 2);
        trace->declines_bytecode = *event->field[1] != '\0';
    } else if (event->head.kind == RECORD_EXECUTABLE && process == parser->longest) {
        trace->executable = keep(parser, event->field[0]);
        trace->invoked = *event->field[4] ? keep(parser, event->field[4]) : trace->executable;
        trace->version = keep(parser, event->field[1]);
        trace->abi = keep(parser, event->field[2]);
        trace->library_folder = keep(parser, event->field[3]);
    }
}

static gint64 number_in(const char *field)
{
    return MAX(g_ascii_strtoll(field, nullptr, 10), 0);
}

static void handle(Parser *parser, Process *process, Thread *thread, const Event *event)
{
    const char *const *field = event->field;
    Timeline *timeline = &parser->timeline;
    switch (event->head.kind) {
    case RECORD_PHASE:
        enter_phase(parser, process, thread, field[0]);
        break;
    case RECORD_BEGIN:
        begin(parser, process, thread, event);
        break;
    case RECORD_END:
        end(parser, thread, *field[0]);
        break;
    case RECORD_MODULE:
        arrive(parser, process, thread_top(thread), event);
        break;
    case RECORD_NOT_FOUND:
        g_ptr_array_add(parser->trace->unfound, (char *)keep(parser, field[0]));
        break;
    case RECORD_PROGRAM:
        g_ptr_array_add(parser->trace->programs,
                        g_string_chunk_insert_const(parser->trace->strings, field[0]));
        break;
    case RECORD_EDGE:
        add_edges(parser, process, thread_top(thread), event);
        break;
    case RECORD_OPERATION:
        timeline_begin_operation(timeline, thread, (guchar)*field[0] % OPERATION_COUNT,
                                 (guint32)number_in(field[1]));
        break;
    case RECORD_OPERATION_END:
        timeline_end_operation(timeline, thread, keep_bytes(parser, field[0]),
                               *field[1] ? keep(parser, field[1]) : nullptr, number_in(field[2]));
        break;
    case RECORD_TICK:
        timeline_tick(timeline, thread, keep_bytes(parser, field[0]), number_in(field[1]));
        break;
    default:
        describe_interpreter(parser, process, event);
    }
}

static void thread_free(gpointer thread)
{
    g_array_unref(((Thread *)thread)->frames);
    g_free(thread);
}

static Thread *thread_of(Parser *parser, Process *process, guint32 id)
{
    Thread *thread = g_hash_table_lookup(process->threads, GUINT_TO_POINTER(id));
    if (thread)
        return thread;
    thread = g_new(Thread, 1);
    *thread = (Thread){.number = g_hash_table_size(process->threads),
                       .frames = g_array_new(FALSE, FALSE, sizeof(Frame)),
                       .first_piece = parser->trace->pieces->len};
    thread->last_ns =
        *(guint64 *)g_hash_table_lookup(process->logged->threads, GUINT_TO_POINTER(id));
    Frame base = {.step = STEP_EXECUTE, .context = ++parser->timeline.contexts};
    g_array_append_val(thread->frames, base);
    g_hash_table_insert(process->threads, GUINT_TO_POINTER(id), thread);
    return thread;
}

static void take(Parser *parser, const Event *event)
{
    Timeline *timeline = &parser->timeline;
    timeline_advance(timeline, (gint64)event->head.ns);
    Process *process =
        g_hash_table_lookup(parser->processes, GUINT_TO_POINTER(event->head.process));
    Thread *thread = thread_of(parser, process, event->head.thread);
    if (!process->main_thread) {
        process->main_thread = thread;
        timeline->unborn--;
        g_ptr_array_add(timeline->alive, process);
    }
    handle(parser, process, thread, event);
    if (thread != process->main_thread && thread_top(thread)->module)
        process->last_importer = thread;
    if (!--process->events_left)
        g_ptr_array_remove_fast(timeline->alive, process);
}

static const LoggedProcess *longest_of(const GPtrArray *logged)
{
    const LoggedProcess *longest = nullptr;
    guint64 longest_ns = 1;
    FOR_EACH (const LoggedProcess, each, logged) {
        if (each->last_ns - each->first_ns >= longest_ns) {
            longest_ns = each->last_ns - each->first_ns;
            longest = each;
        }
    }
    return longest;
}

static void process_free(gpointer process)
{
    g_hash_table_unref(((Process *)process)->threads);
    g_free(process);
}

static void add_process(Parser *parser, const LoggedProcess *logged, gboolean is_longest)
{
    Process *process = g_new(Process, 1);
    *process = (Process){
        .logged = logged,
        .events_left = logged->events,
        .phase = parser->timeline.before_python,
        .threads = g_hash_table_new_full(nullptr, nullptr, nullptr, thread_free),
    };
    if (is_longest)
        parser->longest = process;
    else
        process->label = keep(parser, logged->program ? path_name(logged->program) : "python");
    process->main_name = name_within(parser, process, MAIN_MODULE);
    if (!parser->first)
        parser->first = process;
    g_hash_table_insert(parser->processes, GUINT_TO_POINTER(logged->id), process);
}

static Trace *trace_new()
{
    Trace trace = {
        .arrivals = g_ptr_array_new_with_free_func(g_free),
        .unfound = g_ptr_array_new(),
        .programs = g_ptr_array_new(),
        .modules = g_ptr_array_new_with_free_func(g_free),
        .edges = g_array_new(FALSE, FALSE, sizeof(TraceEdge)),
        .phases = g_ptr_array_new_with_free_func(g_free),
        .pieces = g_array_new(FALSE, FALSE, sizeof(TracePiece)),
        .spans = g_ptr_array_new_with_free_func(g_free),
        .strings = g_string_chunk_new(1 << 14),
    };
    return g_memdup2(&trace, sizeof trace);
}

Trace *trace_parse(const char *records, gsize length, gint64 start_ns, gint64 end_ns)
{
    g_autoptr(GPtrArray) logged = events_processes(records, records + length);
    const LoggedProcess *longest = longest_of(logged);
    if (!longest)
        return nullptr;
    Trace *trace = trace_new();
    /* Equal names are one pointer, so the tables hash pointers. */
    g_autoptr(GHashTable) modules = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GHashTable) phases = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GHashTable) processes =
        g_hash_table_new_full(nullptr, nullptr, nullptr, process_free);
    g_autoptr(GPtrArray) alive = g_ptr_array_new();
    Parser parser = {
        .trace = trace,
        .timeline = {.pieces = trace->pieces,
                     .now_ns = start_ns,
                     .end_ns = end_ns,
                     .alive = alive,
                     .unborn = logged->len},
        .modules = modules,
        .phases = phases,
        .processes = processes,
        .start_ns = start_ns,
    };
    parser.timeline.before_python = phase_named(&parser, phase_name(PHASE_EXEC));
    open_phase_span(&parser, phase_name(PHASE_EXEC));
    FOR_EACH (const LoggedProcess, each, logged)
        add_process(&parser, each, each == longest);
    /* A process that outlived the run may still be writing, so only what was counted is read. */
    guint events = 0;
    FOR_EACH (const LoggedProcess, each, logged)
        events += each->events;
    const char *at = records;
    for (Event event; events-- && event_next(&at, records + length, &event);)
        take(&parser, &event);
    timeline_advance(&parser.timeline, end_ns);
    return trace;
}

void trace_free(Trace *trace)
{
    g_ptr_array_unref(trace->arrivals);
    g_ptr_array_unref(trace->unfound);
    g_ptr_array_unref(trace->programs);
    g_ptr_array_unref(trace->modules);
    g_array_unref(trace->edges);
    g_ptr_array_unref(trace->phases);
    g_array_unref(trace->pieces);
    g_ptr_array_unref(trace->spans);
    g_string_chunk_free(trace->strings);
    g_free(trace);
}
