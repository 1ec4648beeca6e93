#include "pages.h"

#include "../../measure/page_cache.h"
#include "../../paths.h"

#include <linux/magic.h>
#include <sys/vfs.h>

/* The most that was measured: 0.3 ms for the 5 MB that an empty start maps of its executable. */
constexpr double ADVANTAGE_NS_A_BYTE = 0.06;
static const gsize MOST_MAPPED_BYTES = 5000000;

struct Pages {
    gboolean were_evicted;
    GHashTable *code;       /* the paths of executables and libraries among the evicted files */
    gboolean may_be_mapped; /* one of them, by another process */
    GHashTable *in_use;     /* for each interpreter or program that one does, its mapped bytes */
    GPtrArray *held;        /* GBytes */
};

/* Python copies these out of the page cache, and only a mapping feels how the pages lie there. */
static gboolean is_never_mapped(const char *path)
{
    return path_is_bytecode(path) || g_str_has_suffix(path, ".py");
}

/* The paths belong to the subjects. Unref it. */
static GPtrArray *unshared_files(const GPtrArray *subjects)
{
    g_autoptr(GHashTable) readers = g_hash_table_new(g_str_hash, g_str_equal);
    guint working = 0;
    FOR_EACH (const Subject, subject, subjects) {
        if (!subject_is_ok(subject))
            continue;
        working++;
        g_autoptr(GPtrArray) read = footprint_paths(subject->seen->footprint, USE_READ);
        FOR_EACH (char, path, read) {
            guint count = GPOINTER_TO_UINT(g_hash_table_lookup(readers, path));
            g_hash_table_insert(readers, path, GUINT_TO_POINTER(count + 1));
        }
    }
    g_autoptr(GPtrArray) paths = string_set_sorted(readers);
    GPtrArray *unshared = g_ptr_array_new();
    FOR_EACH (char, path, paths)
        if (GPOINTER_TO_UINT(g_hash_table_lookup(readers, path)) < working &&
            !is_never_mapped(path))
            g_ptr_array_add(unshared, path);
    return unshared;
}

static gboolean is_machine_code(const GPtrArray *subjects, const char *path)
{
    if (path_is_library(path))
        return TRUE;
    FOR_EACH (const Subject, subject, subjects)
        if (subject_is_ok(subject) && footprint_has(subject->seen->footprint, path, USE_EXECUTED))
            return TRUE;
    return FALSE;
}

/* There, pages have one size however they were written. */
static gboolean is_in_memory_file_system(const char *path)
{
    struct statfs status;
    return statfs(path, &status) == 0 && status.f_type == TMPFS_MAGIC;
}

Pages *pages_evict(const GPtrArray *subjects)
{
    Pages *pages = g_new(Pages, 1);
    *pages = (Pages){
        .code = string_set_new(),
        .in_use = string_set_new(),
        .held = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
    };
    g_autoptr(GPtrArray) paths = unshared_files(subjects);
    pages->were_evicted = paths->len > 0;
    /* Fresh copies are then written to disk together, and not one after the other. */
    FOR_EACH (const char, path, paths)
        page_cache_drop(path);
    FOR_EACH (const char, path, paths) {
        Residue residue = page_cache_evict(path);
        if (!is_machine_code(subjects, path) || page_cache_is_ours(path))
            continue;
        g_hash_table_add(pages->code, g_strdup(path));
        if (residue.stuck_bytes || !residue.is_known)
            pages->may_be_mapped = TRUE;
        gboolean is_program = !path_is_library(path) || strstr(path_name(path), "libpython");
        if (residue.stuck_bytes && is_program && !is_in_memory_file_system(path))
            g_hash_table_insert(pages->in_use, g_strdup(path),
                                GSIZE_TO_POINTER(residue.stuck_bytes));
    }
    return pages;
}

gboolean pages_were_evicted(const Pages *pages)
{
    return pages->were_evicted;
}

void pages_hold(Pages *pages)
{
    if (!pages->may_be_mapped)
        return;
    g_autoptr(GPtrArray) paths = string_set_sorted(pages->code);
    FOR_EACH (const char, path, paths)
        g_ptr_array_add(pages->held, page_cache_hold(path));
}

gint64 pages_advantage_ns(const Pages *pages, const Subject *subject, const char **path)
{
    gsize bytes = 0;
    g_autoptr(GPtrArray) paths = string_set_sorted(pages->in_use);
    FOR_EACH (const char, each, paths) {
        if (!footprint_has(subject->seen->footprint, each, USE_READ))
            continue;
        bytes += GPOINTER_TO_SIZE(g_hash_table_lookup(pages->in_use, each));
        *path = each;
    }
    return (gint64)((double)MIN(bytes, MOST_MAPPED_BYTES) * ADVANTAGE_NS_A_BYTE);
}

void pages_free(Pages *pages)
{
    g_hash_table_unref(pages->in_use);
    g_hash_table_unref(pages->code);
    g_ptr_array_unref(pages->held);
    g_free(pages);
}
