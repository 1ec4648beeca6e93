#include "events.h"

#include "../../../drivers/phase_names.h"

/* Of the time between two ticks. */
constexpr double IDLE_SHARE = 0.7;

gboolean event_next(const char **at, const char *end, Event *event)
{
    if (end - *at < (gssize)sizeof(Record))
        return FALSE;
    memcpy(&event->head, *at, sizeof(Record));
    const char *text = *at + sizeof(Record);
    if (!event->head.kind || event->head.field_bytes > (gsize)(end - text))
        return FALSE;
    *at = text + event->head.field_bytes;
    for (int i = 0; i < EVENT_FIELDS; i++) {
        const char *nul = text < *at ? memchr(text, 0, *at - text) : nullptr;
        event->field[i] = nul ? text : "";
        text = nul ? nul + 1 : *at;
    }
    return TRUE;
}

static void process_free(gpointer data)
{
    LoggedProcess *process = data;
    g_array_unref(process->idles);
    g_hash_table_unref(process->threads);
    g_free(process);
}

static void note_tick(LoggedProcess *process, const Event *tick)
{
    Idle idle = {.start_ns = process->tick_ns, .end_ns = tick->head.ns};
    process->tick_ns = idle.end_ns;
    double waited_ns = g_ascii_strtod(tick->field[1], nullptr);
    if (!idle.start_ns || waited_ns < IDLE_SHARE * (double)(idle.end_ns - idle.start_ns))
        return;
    GArray *idles = process->idles;
    Idle *last = idles->len ? &g_array_index(idles, Idle, idles->len - 1) : nullptr;
    if (last && last->end_ns == idle.start_ns)
        last->end_ns = idle.end_ns;
    else
        g_array_append_val(idles, idle);
}

static void note_thread(LoggedProcess *process, const Record *record)
{
    gpointer key = GUINT_TO_POINTER(record->thread);
    if (!g_hash_table_contains(process->threads, key))
        g_hash_table_insert(process->threads, key, g_new(guint64, 1));
    *(guint64 *)g_hash_table_lookup(process->threads, key) = record->ns;
}

GPtrArray *events_processes(const char *at, const char *end)
{
    GPtrArray *processes = g_ptr_array_new_with_free_func(process_free);
    g_autoptr(GHashTable) by_id = g_hash_table_new(nullptr, nullptr);
    for (Event event; event_next(&at, end, &event);) {
        gpointer key = GUINT_TO_POINTER(event.head.process);
        LoggedProcess *process = g_hash_table_lookup(by_id, key);
        if (!process) {
            process = g_new(LoggedProcess, 1);
            *process = (LoggedProcess){
                .id = event.head.process,
                .first_ns = event.head.ns,
                .idles = g_array_new(FALSE, FALSE, sizeof(Idle)),
                .threads = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free),
            };
            g_hash_table_insert(by_id, key, process);
            g_ptr_array_add(processes, process);
        }
        process->events++;
        process->last_ns = MAX(process->last_ns, event.head.ns);
        note_thread(process, &event.head);
        if (event.head.kind == RECORD_TICK)
            note_tick(process, &event);
        else if (event.head.kind == RECORD_PHASE)
            process->has_exited = phase_by_name(event.field[0]) == PHASE_EXIT;
        else if (event.head.kind == RECORD_PROGRAM)
            process->program = event.field[0];
    }
    return processes;
}
