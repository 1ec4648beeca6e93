#include "stamps.h"

#include "../paths.h"
#include "tree.h"

struct Stamps {
    GHashTable *by_path; /* as text */
};

/* A source that has valid bytecode is only looked at. */
static gboolean is_loaded_code(const Footprint *footprint, const char *path)
{
    if (footprint_has(footprint, path, USE_EXECUTED) || g_str_has_suffix(path, ".py"))
        return TRUE;
    return footprint_has(footprint, path, USE_READ) &&
           (path_is_bytecode(path) || path_is_library(path));
}

Stamps *stamps_take(const GPtrArray *subjects)
{
    Stamps *stamps = g_new(Stamps, 1);
    stamps->by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    FOR_EACH (const Subject, subject, subjects) {
        if (!subject_is_ok(subject))
            continue;
        const Footprint *footprint = subject->seen->footprint;
        g_autoptr(GPtrArray) paths = footprint_paths(footprint, USE_READ | USE_EXAMINED);
        FOR_EACH (const char, path, paths) {
            /* What a program generates on every start is part of its work. */
            g_autofree char *source = path_of_source(path);
            gboolean is_generated = footprint_has(footprint, path, USE_WRITTEN) ||
                                    footprint_has(footprint, source, USE_WRITTEN);
            if (!is_generated && is_loaded_code(footprint, path) &&
                !g_hash_table_contains(stamps->by_path, path))
                g_hash_table_insert(stamps->by_path, g_strdup(path), file_stamp(path));
        }
    }
    return stamps;
}

void stamps_free(Stamps *stamps)
{
    g_hash_table_unref(stamps->by_path);
    g_free(stamps);
}

void stamps_check(const Stamps *stamps, const GPtrArray *subjects)
{
    g_autoptr(GPtrArray) paths = string_set_sorted(stamps->by_path);
    FOR_EACH (const char, path, paths) {
        g_autofree char *now = file_stamp(path);
        if (g_str_equal(now, g_hash_table_lookup(stamps->by_path, path)))
            continue;
        g_autofree char *message = g_strdup_printf(
            "the program changed while it was being measured (%s): measure again", path);
        FOR_EACH (const Subject, subject, subjects)
            if (subject_is_ok(subject) &&
                footprint_has(subject->seen->footprint, path, USE_READ | USE_EXAMINED))
                arm_set_aside(subject->arm, ARM_FAILED, message);
    }
}
