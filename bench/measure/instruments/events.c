#include "events.h"

#include "../../../drivers/phase_names.h"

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

GPtrArray *events_processes(const char *at, const char *end)
{
    GPtrArray *processes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_id = g_hash_table_new(nullptr, nullptr);
    for (Event event; event_next(&at, end, &event);) {
        gpointer key = GUINT_TO_POINTER(event.head.process);
        LoggedProcess *process = g_hash_table_lookup(by_id, key);
        if (!process) {
            process = g_new(LoggedProcess, 1);
            *process = (LoggedProcess){.id = event.head.process, .first_ns = event.head.ns};
            g_hash_table_insert(by_id, key, process);
            g_ptr_array_add(processes, process);
        }
        process->events++;
        process->last_ns = MAX(process->last_ns, event.head.ns);
        if (event.head.kind == RECORD_PHASE)
            process->has_exited = phase_by_name(event.field[0]) == PHASE_EXIT;
        else if (event.head.kind == RECORD_PROGRAM)
            process->program = event.field[0];
    }
    return processes;
}
