/* Chrome's trace events, for Perfetto: one real sample of each arm that `why` measured. */
#include "format.h"

static json_t *label(const char *kind, int process, int thread, const char *name)
{
    return json_pack("{ss ss si si s{ss}}", "ph", "M", "name", kind, "pid", process, "tid", thread,
                     "args", "name", name);
}

/* Phases have a track of their own, above those of the threads. */
static void add_span(json_t *events, const ProfileSpan *span, int process, json_t *named)
{
    int track = g_str_equal(span->category, "phase") ? 0 : (int)span->thread + 1;
    int id = process * (G_MAXINT16 + 2) + track;
    g_autofree char *title = track ? g_strdup_printf("thread %d", track) : g_strdup("phases");
    if (!json_object_get(named, title)) {
        json_object_set_new(named, title, json_true());
        json_array_append_new(events, label("thread_name", process, id, title));
    }
    json_t *event = json_object();
    json_set_text(event, "ph", "X");
    json_set_text(event, "cat", span->category);
    json_set_text(event, "name", span->name);
    json_set_real(event, "ts", (double)span->start_ns / 1e3);
    json_set_real(event, "dur", (double)(span->end_ns - span->start_ns) / 1e3);
    json_set_integer(event, "pid", process);
    json_set_integer(event, "tid", id);
    json_array_append_new(events, event);
}

static gboolean write_trace(const Export *export, GString *out, GError **error)
{
    g_autoptr(json_t) events = json_array();
    int process = 0;
    FOR_EACH (const Arm, arm, export->arms) {
        if (!arm->profile || !arm->profile->spans)
            continue;
        process++;
        json_array_append_new(events, label("process_name", process, 0, arm->name));
        g_autoptr(json_t) named = json_object();
        FOR_EACH (const ProfileSpan, span, arm->profile->spans)
            add_span(events, span, process, named);
    }
    if (!process)
        return FAIL(error, "it holds no trace: make one with 'startbench why'");
    g_autoptr(json_t) root = json_pack("{sO ss}", "traceEvents", events, "displayTimeUnit", "ms");
    g_autofree char *text = json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(15));
    g_string_append_printf(out, "%s\n", text);
    return TRUE;
}

const Format format_trace = {.name = "trace", .write = write_trace};
