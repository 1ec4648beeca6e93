#include "shared_caches.h"

#include "../../paths.h"
#include "../cache.h"

#include <sys/stat.h>

/* What is larger than this holds downloads, such as models or wheels. */
enum {
    MOST_BYTES = 64 << 20,
    MOST_ENTRIES = 2000,
};

/* The path up to its first part below `below` that is named as a cache is, or nullptr. Free it. */
static char *named_as_cache(const char *path, const char *below)
{
    const char *word = strcasestr(below, "cache");
    if (!word)
        word = strcasestr(below, "index");
    return word ? g_strndup(path, word - path + strcspn(word, "/")) : nullptr;
}

/* The same, if that part is the first. */
static char *cache_at_top(const char *path, const char *below)
{
    g_autofree char *top = g_strndup(path, below - path + strcspn(below, "/"));
    return named_as_cache(top, path_name(top));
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
        return *below == '.' ? named_as_cache(path, below) : nullptr;
    below = path_under(path, folders->temporary);
    return below ? cache_at_top(path, below) : nullptr;
}

/* Whole environments are kept in caches too, and linecache.py is no cache. */
static gboolean is_installed(const char *path)
{
    return strstr(path, "/lib/py") || strstr(path, "/lib64/py") || strstr(path, "-packages/") ||
           path_has_folder(path, "bin") || path_is_library(path) ||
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
    g_autoptr(GDir) listing = S_ISDIR(status.st_mode) ? g_dir_open(path, 0, nullptr) : nullptr;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *entry = g_build_filename(path, name, nullptr);
        if (!is_small(entry, size))
            return FALSE;
    }
    return TRUE;
}

gboolean is_bytecode_of_a_module(const char *path)
{
    if (!path_is_bytecode(path))
        return FALSE;
    g_autofree char *source = path_of_source(path);
    return g_str_equal(source, path) || g_file_test(source, G_FILE_TEST_EXISTS);
}

gboolean may_be_shared_cache(const GPtrArray *subjects, const Subject *subject, const char *path)
{
    if (!footprint_has_loaded(subject->seen->footprint, path) || is_bytecode_of_a_module(path) ||
        is_installed(path) || cache_holds(path))
        return FALSE;
    FOR_EACH (const Subject, other, subjects)
        if (subjects_are_rivals(subject, other) &&
            footprint_has_loaded(other->seen->footprint, path))
            return TRUE;
    return FALSE;
}

/* Adds the cache or, if it is large, its largest small part that holds the file. */
static void add_small_part(GHashTable *small, GHashTable *large, const char *cache,
                           const char *file)
{
    for (const char *end = file + strlen(cache); end;
         end = *end ? strchrnul(end + 1, '/') : nullptr) {
        g_autofree char *part = g_strndup(file, end - file);
        if (g_hash_table_contains(large, part))
            continue;
        if (g_hash_table_contains(small, part) || is_small(part, &(Size){})) {
            g_hash_table_add(small, g_steal_pointer(&part));
            return;
        }
        g_hash_table_add(large, g_steal_pointer(&part));
    }
}

GHashTable *shared_caches(const GPtrArray *subjects)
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
            if (!may_be_shared_cache(subjects, subject, path))
                continue;
            g_autofree char *cache = cache_holding(&folders, path);
            if (cache && !g_str_equal(path_name(cache), "startbench"))
                add_small_part(small, large, cache, path);
        }
    }
    return small;
}

static gboolean is_typed(const Launch *launch, const char *name)
{
    for (char **word = launch->arguments; *word; word++)
        if (strstr(*word, name))
            return TRUE;
    return FALSE;
}

/* What a program rewrites at each start follows its code, and state_check sees to it. */
static gboolean is_kept_current(const Footprint *footprint, const char *cache)
{
    g_autoptr(GPtrArray) written = footprint_paths(footprint, USE_WRITTEN);
    FOR_EACH (const char, path, written)
        if (path_under(path, cache))
            return TRUE;
    return FALSE;
}

/* ./.tool_cache or /tmp/tool-cache, if the file is in one. Free it. */
static char *fixed_cache_holding(const char *here, const char *temporary, const char *path)
{
    const char *below = path_under(path, here);
    if (below)
        return *below == '.' ? cache_at_top(path, below) : nullptr;
    below = path_under(path, temporary);
    g_autofree char *cache = below ? cache_at_top(path, below) : nullptr;
    return cache && !path_under(here, cache) ? g_steal_pointer(&cache) : nullptr;
}

gboolean refuse_shared_cache(const char *path, GError **error)
{
    return FAIL(error,
                "the commands share the cache %s, which at most one of them made, so a change to "
                "what goes into it would not show. Give each its own, by the program's option or "
                "variable for that path (a relative one, with --base), or by running each in its "
                "own folder with env -C FOLDER",
                path);
}

gboolean shared_caches_check(const GPtrArray *subjects, GError **error)
{
    const Subject *subject = subjects->pdata[0];
    if (!subject_is_ok(subject))
        return TRUE;
    const Launch *launch = subject->launch;
    g_autofree char *here = path_resolved(launch->directory ? launch->directory : ".");
    g_autofree char *temporary = path_resolved(g_get_tmp_dir());
    g_autofree char *usual = path_resolved(g_get_user_cache_dir());
    g_autoptr(GPtrArray) read = footprint_paths(subject->seen->footprint, USE_READ);
    FOR_EACH (const char, path, read) {
        if (!may_be_shared_cache(subjects, subject, path) || path_under(path, usual))
            continue;
        g_autofree char *cache = fixed_cache_holding(here, temporary, path);
        if (cache && !is_typed(launch, path_name(cache)) &&
            !is_kept_current(subject->seen->footprint, cache))
            return refuse_shared_cache(cache, error);
    }
    return TRUE;
}
