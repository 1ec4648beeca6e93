#include "caches.h"

#include "../../paths.h"
#include "../cache.h"
#include "mirror.h"

#include <sys/stat.h>

/* What is larger than this holds downloads, such as models or wheels. */
enum {
    MOST_BYTES = 64 << 20,
    MOST_ENTRIES = 2000,
    MOST_TRIALS = 20,
};

/* The path up to its first part below `below` that is named as a cache is, or NULL. Free it. */
static char *named_as_cache(const char *path, const char *below)
{
    const char *word = strcasestr(below, "cache");
    if (!word)
        word = strcasestr(below, "index");
    return word ? g_strndup(path, word - path + strcspn(word, "/")) : NULL;
}

typedef struct {
    char *caches, *home, *temporary; /* real paths */
} Folders;

static void folders_clear(Folders *folders)
{
    g_free(folders->caches);
    g_free(folders->home);
    g_free(folders->temporary);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folders, folders_clear)

/* The program's whole cache, if the file is in one: ~/.cache/tool, ~/.tool/plugins.cache or
 * /tmp/tool-cache. Free it. */
static char *cache_holding(const Folders *folders, const char *path)
{
    const char *below = path_under(path, folders->caches);
    if (below)
        return g_strndup(path, below - path + strcspn(below, "/"));
    below = path_under(path, folders->home);
    if (below)
        return *below == '.' ? named_as_cache(path, below) : NULL;
    below = path_under(path, folders->temporary);
    g_autofree char *top = below ? g_strndup(path, below - path + strcspn(below, "/")) : NULL;
    return top ? named_as_cache(top, path_name(top)) : NULL;
}

/* Whole environments are kept in caches too, and linecache.py is no cache. */
static gboolean is_installed(const char *path)
{
    return path_has_folder(path, "lib") || path_has_folder(path, "bin") ||
           g_str_equal(path_name(path), "pyvenv.cfg");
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

/* Adds the cache or, if it is large, its largest small part that holds the file. */
static void add_small_part(GHashTable *small, GHashTable *large, const char *cache,
                           const char *file)
{
    for (const char *end = file + strlen(cache); end; end = *end ? strchrnul(end + 1, '/') : NULL) {
        g_autofree char *part = g_strndup(file, end - file);
        if (g_hash_table_contains(large, part))
            continue;
        if (g_hash_table_contains(small, part) || is_small(part, &(Size){0})) {
            g_hash_table_add(small, g_steal_pointer(&part));
            return;
        }
        g_hash_table_add(large, g_steal_pointer(&part));
    }
}

static GHashTable *shared_caches(const GPtrArray *subjects)
{
    g_auto(Folders) folders = {
        .caches = path_resolved(g_get_user_cache_dir()),
        .home = path_resolved(g_get_home_dir()),
        .temporary = path_resolved(g_get_tmp_dir()),
    };
    GHashTable *small = string_set_new();
    g_autoptr(GHashTable) large = string_set_new();
    FOR_EACH (const Subject, subject, subjects) {
        if (!subject_is_ok(subject))
            continue;
        g_autoptr(GPtrArray) read = footprint_paths(subject->seen->footprint, USE_READ);
        FOR_EACH (const char, path, read) {
            if (path_is_bytecode(path) || is_installed(path) || cache_holds(path) ||
                !is_read_by_a_rival(subjects, subject, path))
                continue;
            g_autofree char *cache = cache_holding(&folders, path);
            if (cache && !g_str_equal(path_name(cache), "startbench"))
                add_small_part(small, large, cache, path);
        }
    }
    return small;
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

static gboolean renew_together(GPtrArray *subjects, const GPtrArray *caches, gboolean *renewed,
                               GError **error)
{
    g_autoptr(GPtrArray) working = g_ptr_array_new();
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

gboolean caches_renew(GPtrArray *subjects, gboolean *renewed, GError **error)
{
    g_autoptr(GHashTable) shared = shared_caches(subjects);
    g_autoptr(GPtrArray) caches = string_set_sorted(shared);
    if (!renew_together(subjects, caches, renewed, error))
        return FALSE;
    if (*renewed || caches->len == 1)
        return TRUE;
    /* One of them may hold what the program cannot make for itself. */
    for (guint i = 0; i < MIN(caches->len, MOST_TRIALS); i++) {
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_ptr_array_add(one, caches->pdata[i]);
        if (!renew_together(subjects, one, renewed, error))
            return FALSE;
    }
    return TRUE;
}
