/* Chrome's trace events, for Perfetto: one real sample of each arm that `why` measured. */
#include "format.h"

static json_t *label(const char *kind, int process, int thread, const char *name)
{
    return json_pack("{ss ss si si s{ss}}", "ph", "M", "name", kind, "pid", process, "tid", thread,
                     "args", "name", name);
}

/* Phases have a track of their own, above those of the threads. */
static void add_span(json_t *events, json_t *span, int process, json_t *named)
{
    const char *category, *name;
    json_int_t start_ns, end_ns;
    int thread;
    if (json_unpack(span, "[ssIIi]", &category, &name, &start_ns, &end_ns, &thread) < 0 ||
        start_ns < 0 || end_ns < start_ns || thread < 0 || thread > G_MAXINT16)
        return;
    int track = g_str_equal(category, "phase") ? 0 : thread + 1;
    int id = process * (G_MAXINT16 + 2) + track;
    g_autofree char *title = track ? g_strdup_printf("thread %d", track) : g_strdup("phases");
    if (!json_object_get(named, title)) {
        json_object_set_new(named, title, json_true());
        json_array_append_new(events, label("thread_name", process, id, title));
    }
    json_array_append_new(events,
                          json_pack("{ss ss ss sf sf si si}", "ph", "X", "cat", category, "name",
                                    name, "ts", (double)start_ns / 1e3, "dur",
                                    (double)(end_ns - start_ns) / 1e3, "pid", process, "tid", id));
}

static gboolean write_trace(const Export *export, GString *out, GError **error)
{
    g_autoptr(json_t) events = json_array();
    int process = 0;
    FOR_EACH (const Arm, arm, export->arms) {
        const json_t *sample = json_object_get(json_object_get(arm->facts, "profile"), "sample");
        json_t *spans = json_object_get(sample, "spans");
        g_autoptr(json_t) named = json_object();
        if (spans)
            json_array_append_new(events, label("process_name", ++process, 0, arm->name));
        for (size_t i = 0; i < json_array_size(spans); i++)
            add_span(events, json_array_get(spans, i), process, named);
    }
    if (!process)
        return FAIL(error, "it holds no trace: make one with 'startbench why'");
    g_autoptr(json_t) root = json_pack("{sO ss}", "traceEvents", events, "displayTimeUnit", "ms");
    g_autofree char *text = json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(15));
    g_string_append_printf(out, "%s\n", text);
    return TRUE;
}

const Format format_trace = {.name = "trace", .write = write_trace};
