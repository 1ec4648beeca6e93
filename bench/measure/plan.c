#include "plan.h"

static void instrument_clear(gpointer data)
{
    Instrument *instrument = data;
    if (instrument->free)
        instrument->free(instrument->state);
}

static void entry_free(gpointer data)
{
    Entry *entry = data;
    launch_free(entry->launch);
    g_array_unref(entry->instruments);
    g_free(entry);
}

Entry *plan_add_entry(Plan *plan, Arm *arm, const Launch *launch)
{
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){
        .arm = arm,
        .launch = launch_copy(launch),
        .is_unpadded = plan->is_unpadded,
        .instruments = g_array_new(FALSE, FALSE, sizeof(Instrument)),
    };
    g_array_set_clear_func(entry->instruments, instrument_clear);
    if (!plan->entries)
        plan->entries = g_ptr_array_new_with_free_func(entry_free);
    g_ptr_array_add(plan->entries, entry);
    return entry;
}

void entry_add_instrument(Entry *entry, Instrument instrument)
{
    g_array_append_val(entry->instruments, instrument);
}

gboolean entry_record(const Entry *entry, const Sample *sample, GError **error)
{
    for (guint i = 0; i < entry->instruments->len; i++) {
        const Instrument *each = &g_array_index(entry->instruments, Instrument, i);
        if (each->record && !each->record(each->state, sample, error))
            return FALSE;
    }
    return TRUE;
}

char *padding_new(GRand *random)
{
    enum {
        MAX_PADDING = 4096
    };
    return g_strnfill(g_rand_int_range(random, 0, MAX_PADDING), 'x');
}

void padding_apply(const char *padding, Launch *launch)
{
    launch_set_unrecorded(launch, "STARTBENCH_PADDING", padding);
}

void plan_clear(Plan *plan)
{
    g_clear_pointer(&plan->entries, g_ptr_array_unref);
}
