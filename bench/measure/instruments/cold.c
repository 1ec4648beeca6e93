#include "cold.h"

#include "../page_cache.h"

static void evict(void *state, const Sample *sample)
{
    const GPtrArray *paths = state;
    FOR_EACH (const char, path, paths)
        page_cache_drop(path);
}

static gboolean record(void *state, const Sample *sample, GError **error)
{
    gint64 read_bytes = sample->reply.usage.ru_inblock * 512LL;
    if (!read_bytes)
        return FAIL(error, "read nothing from storage, so its start was not cold: this file system "
                           "does not let files be evicted");
    arm_add_value(sample->arm, METRIC_READ, read_bytes);
    return TRUE;
}

gboolean cold_attach(Entry *entry, const Footprint *footprint, Result *result, GError **error)
{
    g_autoptr(GPtrArray) read = footprint_paths(footprint, USE_READ);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    Eviction trial = {};
    const char *worst = "all";
    gint64 worst_bytes = 0;
    FOR_EACH (const char, path, read) {
        /* What startbench itself has mapped, such as libc, no running system is ever without. */
        if (page_cache_is_ours(path))
            continue;
        g_ptr_array_add(paths, g_strdup(path));
        Residue residue = page_cache_evict(path);
        trial.files++;
        trial.bytes += residue.bytes;
        trial.stuck_bytes += residue.stuck_bytes;
        if (residue.stuck_bytes > worst_bytes) {
            worst_bytes = residue.stuck_bytes;
            worst = path;
        }
        if (!residue.is_known)
            result_add_finding(result, FINDING_EVICTION_UNCONFIRMED);
    }
    if (!trial.bytes || trial.stuck_bytes > trial.bytes / 10)
        return FAIL(error,
                    "cannot start cold: %s stays in memory, because another process has it "
                    "mapped or it is on a memory file system",
                    worst);
    entry->arm->cold = trial;
    entry_add_instrument(entry, (Instrument){.state = g_steal_pointer(&paths),
                                             .before = evict,
                                             .record = record,
                                             .free = (GDestroyNotify)g_ptr_array_unref});
    return TRUE;
}
