#include "caches.h"

#include "../../paths.h"
#include "../cache.h"
#include "mirror.h"

#include <sys/stat.h>

/* A cache that is larger than this holds downloads, such as models or wheels. */
enum {
    MOST_BYTES = 64 << 20,
    MOST_ENTRIES = 2000,
};

/* The program's whole cache, if the file is in one: ~/.cache/tool, or ~/.tool/cache. Free it. */
static char *cache_holding(const char *path)
{
    g_autofree char *usual = path_resolved(g_get_user_cache_dir());
    const char *below = path_under(path, usual);
    if (below)
        return g_strndup(path, below - path + strcspn(below, "/"));
    g_autofree char *home = path_resolved(g_get_home_dir());
    below = path_under(path, home);
    const char *folder = below && *below == '.' ? strstr(below, "/cache/") : NULL;
    return folder ? g_strndup(path, folder - path + strlen("/cache")) : NULL;
}

typedef struct {
    gint64 bytes, entries;
} Size;

static gboolean is_small(const char *path, Size *size)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return FALSE;
    size->bytes += status.st_size;
    size->entries++;
    if (size->bytes > MOST_BYTES || size->entries > MOST_ENTRIES)
        return FALSE;
    g_autoptr(GDir) listing = S_ISDIR(status.st_mode) ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        if (!is_small(entry, size))
            return FALSE;
    }
    return TRUE;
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
    g_autoptr(GHashTable) candidates = string_set_new();
    FOR_EACH (const Subject, subject, subjects) {
        if (!subject_is_ok(subject))
            continue;
        g_autoptr(GPtrArray) read = footprint_paths(subject->seen->footprint, USE_READ);
        FOR_EACH (const char, path, read) {
            if (!strcasestr(path, "cache") && !g_getenv("XDG_CACHE_HOME"))
                continue;
            if (path_is_bytecode(path) || !is_read_by_a_rival(subjects, subject, path))
                continue;
            char *cache = cache_holding(path);
            if (cache)
                g_hash_table_add(candidates, cache);
        }
    }
    GHashTable *caches = string_set_new();
    g_autoptr(GPtrArray) each = string_set_sorted(candidates);
    FOR_EACH (const char, cache, each)
        if (!g_str_equal(path_name(cache), "startbench") && is_small(cache, &(Size){0}))
            g_hash_table_add(caches, g_strdup(cache));
    return caches;
}

/* Finding no cache, a program may take this for its first start, and reset what else it keeps. */
static gboolean may_write(const char *path, const Footprint *so_far, const void *usual)
{
    if (cache_holds_scratch(path) || footprint_has(usual, path, USE_WRITTEN))
        return TRUE;
    g_autofree char *temporary = path_resolved(g_get_tmp_dir());
    gboolean is_new = !g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
    return footprint_has_within(so_far, path, USE_CREATED) ||
           (is_new && path_under(path, temporary));
}

/* Adds to `launches` the subject's own without those caches, if it works so. */
static gboolean try_without(const Subject *subject, const GPtrArray *caches,
                            BytecodeWriting bytecode, GPtrArray *launches, GError **error)
{
    g_autoptr(Launch) launch = launch_copy(subject->launch);
    gboolean isolated = FALSE;
    FOR_EACH (const char, cache, caches)
        if (!mirror_file(launch, cache, MIRROR_WITHOUT_FILE, &isolated, error))
            return FALSE;
    if (!isolated)
        return TRUE;
    Guard guard = {.may_write = may_write, .data = subject->seen->footprint};
    g_autoptr(Observation) seen = observe_guarded(launch, bytecode, guard, error);
    if (seen && !seen->failure)
        g_ptr_array_add(launches, g_steal_pointer(&launch));
    return seen != NULL;
}

gboolean caches_renew(GPtrArray *subjects, BytecodeWriting bytecode, gboolean *renewed,
                      GError **error)
{
    g_autoptr(GHashTable) shared = shared_caches(subjects);
    g_autoptr(GPtrArray) caches = string_set_sorted(shared), working = g_ptr_array_new();
    g_autoptr(GPtrArray) launches = g_ptr_array_new_with_free_func((GDestroyNotify)launch_free);
    FOR_EACH (Subject, subject, subjects) {
        if (!subject_is_ok(subject))
            continue;
        g_ptr_array_add(working, subject);
        if (!try_without(subject, caches, bytecode, launches, error))
            return FALSE;
        if (launches->len < working->len)
            return TRUE;
    }
    for (guint i = 0; i < working->len; i++) {
        Subject *subject = working->pdata[i];
        launch_free(subject->launch);
        subject->launch = g_steal_pointer(&launches->pdata[i]);
        *renewed = TRUE;
    }
    return TRUE;
}
