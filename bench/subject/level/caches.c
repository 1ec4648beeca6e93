#include "caches.h"

#include "../../paths.h"
#include "../cache.h"
#include "mirror.h"

#include <sys/stat.h>

/* A cache that is larger than this holds downloads, such as models or wheels. */
enum {
    MOST_BYTES = 64 << 20,
    MOST_ENTRIES = 2000,
    MOST_TRIALS = 20,
};

/* The program's whole cache, if the file is in one: ~/.cache/tool, ~/.tool/cache or
 * ~/.tool/plugins.cache. Free it. */
static char *cache_holding(const char *path)
{
    g_autofree char *usual = path_resolved(g_get_user_cache_dir());
    const char *below = path_under(path, usual);
    if (below)
        return g_strndup(path, below - path + strcspn(below, "/"));
    g_autofree char *home = path_resolved(g_get_home_dir());
    below = path_under(path, home);
    /* Under a lib, it would be installed code, such as linecache.py. */
    if (!below || *below != '.' || path_has_folder(below, "lib"))
        return NULL;
    const char *word = strcasestr(below, "cache");
    return word ? g_strndup(path, word - path + strcspn(word, "/")) : NULL;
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

typedef struct {
    const Footprint *usual;
    GString *forbidden; /* the path at which the program was stopped */
} Trial;

static gboolean is_harmless(Access access, const Footprint *so_far, const Footprint *usual)
{
    /* Python under -I caches bytecode whatever it is told, as it does for the user. */
    if (path_is_bytecode(access.path))
        return TRUE;
    if (cache_holds_scratch(access.path) || footprint_has_within(so_far, access.path, USE_CREATED))
        return TRUE;
    g_autofree char *temporary = path_resolved(g_get_tmp_dir());
    if ((access.use & USE_CREATED) && path_under(access.path, temporary))
        return TRUE;
    /* A log only grows, and what every start writes afresh holds nothing to lose. */
    if (!(access.use & (USE_READ | USE_REPLACED)))
        return footprint_has(usual, access.path, USE_WRITTEN);
    return footprint_has(usual, access.path, USE_CREATED) ||
           (footprint_has(usual, access.path, USE_REPLACED) &&
            !footprint_has(usual, access.path, USE_READ));
}

/* Finding no cache, a program may take this for its first start, and reset what else it keeps. */
static gboolean may_write(Access access, const Footprint *so_far, const void *data)
{
    const Trial *trial = data;
    if (is_harmless(access, so_far, trial->usual))
        return TRUE;
    g_string_assign(trial->forbidden, access.path);
    return FALSE;
}

/* The subject's launch, without the caches and with its own copy of each of `copied`. */
static Launch *launch_without(const Subject *subject, const GPtrArray *caches,
                              const GPtrArray *copied, gboolean *isolated, GError **error)
{
    g_autoptr(Launch) launch = launch_copy(subject->launch);
    FOR_EACH (const char, cache, caches)
        if (!mirror_file(launch, cache, MIRROR_WITHOUT_FILE, isolated, error))
            return NULL;
    FOR_EACH (const char, path, copied)
        if (!mirror_file(launch, path, MIRROR_WITH_COPY, isolated, error))
            return NULL;
    return g_steal_pointer(&launch);
}

/* Adds to `launches` the subject's own without those caches, if it works so. Where the program is
 * stopped at a write, it is tried again with a copy of that file. */
static gboolean try_without(const Subject *subject, const GPtrArray *caches, GPtrArray *launches,
                            GError **error)
{
    g_autoptr(GPtrArray) copied = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) forbidden = g_string_new(NULL);
    Trial trial = {.usual = subject->seen->footprint, .forbidden = forbidden};
    while (copied->len < MOST_TRIALS) {
        gboolean isolated = FALSE;
        g_autoptr(Launch) launch = launch_without(subject, caches, copied, &isolated, error);
        if (!launch || !isolated)
            return launch != NULL;
        g_string_truncate(forbidden, 0);
        Guard guard = {.may_write = may_write, .data = &trial};
        g_autoptr(Observation) seen = observe_guarded(launch, BYTECODE_NEVER, guard, error);
        if (!seen)
            return FALSE;
        if (!forbidden->len) {
            if (seen->failure)
                return TRUE;
            g_ptr_array_add(launches, g_steal_pointer(&launch));
            return mirror_restore(launches->pdata[launches->len - 1], copied, error);
        }
        if (g_ptr_array_find_with_equal_func(copied, forbidden->str, g_str_equal, NULL))
            break;
        g_ptr_array_add(copied, g_strdup(forbidden->str));
    }
    return FAIL(error,
                "the commands share %s, which could hide a change, and to make it anew they would "
                "write %s. Remove that cache, or give each command its own",
                (const char *)caches->pdata[0], forbidden->str);
}

gboolean caches_renew(GPtrArray *subjects, gboolean *renewed, GError **error)
{
    g_autoptr(GHashTable) shared = shared_caches(subjects);
    g_autoptr(GPtrArray) caches = string_set_sorted(shared), working = g_ptr_array_new();
    g_autoptr(GPtrArray) launches = g_ptr_array_new_with_free_func((GDestroyNotify)launch_free);
    FOR_EACH (Subject, subject, subjects) {
        if (!subject_is_ok(subject))
            continue;
        g_ptr_array_add(working, subject);
        if (!try_without(subject, caches, launches, error))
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
