#include "caches.h"

#include "../../paths.h"
#include "../cache.h"
#include "mirror.h"

#include <sys/stat.h>

enum {
    /* A larger file is a download, such as a model, and no product of the program's code. */
    MAX_RENEWED_BYTES = 64 << 20
};

/* The folder below which the path is that of a cache, or NULL. Free it. */
static char *cache_root_of(const char *path)
{
    g_autofree char *usual = path_resolved(g_get_user_cache_dir());
    if (path_under(path, usual))
        return g_steal_pointer(&usual);
    const char *folders[] = {g_get_home_dir(), g_get_tmp_dir()};
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *folder = path_resolved(folders[i]);
        const char *below = path_under(path, folder);
        if (below && strcasestr(below, "cache"))
            return g_steal_pointer(&folder);
    }
    return NULL;
}

static gboolean is_cached_data(const Footprint *footprint, const char *path)
{
    if (path_is_bytecode(path) || path_is_library(path) || cache_holds_scratch(path) ||
        footprint_has(footprint, path, USE_EXECUTED | USE_WRITTEN))
        return FALSE;
    g_autofree char *root = cache_root_of(path);
    if (!root)
        return FALSE;
    /* Tools also keep whole interpreters and venvs there, which are installations. */
    g_autofree char *parent = g_strdup(path);
    while (strlen(parent) > strlen(root)) {
        *strrchr(parent, '/') = '\0';
        g_autofree char *python = g_build_filename(parent, "bin", "python3", NULL);
        if (g_file_test(python, G_FILE_TEST_EXISTS))
            return FALSE;
    }
    struct stat status;
    return stat(path, &status) == 0 && status.st_size <= MAX_RENEWED_BYTES;
}

static gboolean is_read_by_a_rival(const GPtrArray *subjects, const Subject *subject,
                                   const char *path)
{
    FOR_EACH (const Subject, other, subjects)
        if (subjects_are_rivals(subject, other) &&
            footprint_has(other->seen->footprint, path, USE_READ))
            return TRUE;
    return FALSE;
}

static GHashTable *shared_caches(const GPtrArray *subjects)
{
    GHashTable *files = string_set_new();
    FOR_EACH (const Subject, subject, subjects) {
        if (!subject_is_ok(subject))
            continue;
        g_autoptr(GPtrArray) read = footprint_paths(subject->seen->footprint, USE_READ);
        FOR_EACH (const char, path, read)
            if (is_cached_data(subject->seen->footprint, path) &&
                is_read_by_a_rival(subjects, subject, path))
                g_hash_table_add(files, g_strdup(path));
    }
    return files;
}

static gboolean leave_out(Launch *launch, GHashTable *files, gboolean *isolated, GError **error)
{
    g_autoptr(GPtrArray) paths = string_set_sorted(files);
    FOR_EACH (const char, path, paths)
        if (!mirror_file(launch, path, MIRROR_WITHOUT_FILE, isolated, error))
            return FALSE;
    return TRUE;
}

/* Adds to `remade` those of `files` whose namesakes the run wrote, in its mirror. */
static void add_remade(const Observation *seen, GHashTable *files, GHashTable *remade)
{
    g_autoptr(GPtrArray) written = footprint_paths(seen->footprint, USE_WRITTEN);
    g_autoptr(GPtrArray) paths = string_set_sorted(files);
    FOR_EACH (const char, path, paths)
        FOR_EACH (const char, each, written)
            if (g_str_equal(path_name(each), path_name(path)))
                g_hash_table_add(remade, g_strdup(path));
}

/* The trial has a mirror of its own, which is then left unused. */
static gboolean try_without(const Subject *subject, GHashTable *files, BytecodeWriting bytecode,
                            GHashTable *remade, gboolean *works, GError **error)
{
    g_autoptr(Launch) launch = launch_copy(subject->launch);
    gboolean isolated = FALSE;
    if (!leave_out(launch, files, &isolated, error))
        return FALSE;
    if (!isolated)
        return TRUE;
    g_autoptr(Observation) seen = observe_any(launch, bytecode, error);
    if (!seen)
        return FALSE;
    *works = !seen->failure;
    add_remade(seen, files, remade);
    return TRUE;
}

gboolean caches_renew(GPtrArray *subjects, BytecodeWriting bytecode, gboolean *renewed,
                      GError **error)
{
    g_autoptr(GHashTable) files = shared_caches(subjects), remade = string_set_new();
    gboolean works = g_hash_table_size(files) > 0;
    FOR_EACH (const Subject, subject, subjects)
        if (works && subject_is_ok(subject) &&
            !try_without(subject, files, bytecode, remade, &works, error))
            return FALSE;
    FOR_EACH (Subject, subject, subjects)
        if (works && subject_is_ok(subject) && !leave_out(subject->launch, remade, renewed, error))
            return FALSE;
    return TRUE;
}
