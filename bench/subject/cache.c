#include "cache.h"

#include "../paths.h"
#include "tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ENTRY_NAME_LENGTH = 24,
};

/* Only these are ever removed, whatever else is in the folder that STARTBENCH_CACHE names. */
static const char *const kinds[] = {"archives", "bytecode", "drivers", "facts", "headers",
                                    "objects",  "sides",    "trees",   "venvs"};
#define SCRATCH "startbench-scratch"
#define CLAIMED "sides"
#define SIZE_FILE "bytes"
#define PYTHONS "startbench-pythons"

static char *folder;
static GPtrArray *own_scratch;
static GHashTable *claims; /* the locked descriptor of each entry */
static int lock_fd = -1;
static gint64 entries_made;

typedef struct {
    char *path;
    gint64 bytes, used_s;
    gboolean is_damaged;
} Entry;

static gboolean is_usable(const char *path)
{
    return g_mkdir_with_parents(path, 0700) == 0 && access(path, W_OK | X_OK) == 0;
}

/* Drivers are run from the cache, so nobody else may be able to write to it. */
static gboolean is_private(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return FALSE;
    gboolean others_may_write = (status.st_mode & (S_IWGRP | S_IWOTH)) != 0;
    return status.st_uid == getuid() && !others_may_write;
}

static char *choose_folder(GError **error)
{
    const char *variable = g_getenv("STARTBENCH_CACHE");
    if (variable && *variable) {
        g_autofree char *named = g_canonicalize_filename(variable, nullptr);
        if (is_usable(named))
            return g_steal_pointer(&named);
        (void)FAIL(error, "cannot use STARTBENCH_CACHE, %s: %s", named, g_strerror(errno));
        return nullptr;
    }
    g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "startbench", nullptr);
    if (is_usable(usual))
        return g_steal_pointer(&usual);
    g_autofree char *fallback = g_strdup_printf("%s/startbench-%d", g_get_tmp_dir(), getuid());
    if (is_usable(fallback) && is_private(fallback))
        return g_steal_pointer(&fallback);
    (void)FAIL(error,
               "found no writable cache folder: %s cannot be written to, and %s is not a folder "
               "that only you can write to; name one in STARTBENCH_CACHE",
               usual, fallback);
    return nullptr;
}

const char *cache_acquire(GError **error)
{
    if (!folder) {
        g_autofree char *chosen = choose_folder(error);
        if (!chosen)
            return nullptr;
        folder = path_resolved(chosen); /* as the watch spells paths */
    }
    if (lock_fd < 0)
        lock_fd = open(folder, O_RDONLY | O_CLOEXEC);
    flock(lock_fd, LOCK_SH);
    return folder;
}

static void entry_free(gpointer entry)
{
    g_free(((Entry *)entry)->path);
    g_free(entry);
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    gint64 left = (*(Entry *const *)a)->used_s, right = (*(Entry *const *)b)->used_s;
    return (left < right) - (left > right);
}

/* The file that marks an entry as damaged. Free it. */
static char *mark_of(const char *entry)
{
    return g_build_filename(folder, SCRATCH, "damaged", path_under(entry, folder), nullptr);
}

/* A copy of a repository can have too many files to count after every run. */
static gint64 remembered_bytes(const char *entry)
{
    g_autofree char *file = g_build_filename(entry, SIZE_FILE, nullptr), *text = file_text(file);
    if (*text)
        return g_ascii_strtoll(text, nullptr, 10);
    gint64 bytes = tree_bytes(entry);
    g_autofree char *counted = g_strdup_printf("%" G_GINT64_FORMAT, bytes);
    tree_write(file, counted, -1, nullptr);
    return bytes;
}

static GPtrArray *list_entries()
{
    GPtrArray *entries = g_ptr_array_new_with_free_func(entry_free);
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *parent = g_build_filename(folder, kinds[i], nullptr);
        g_autoptr(GDir) listing = g_dir_open(parent, 0, nullptr);
        for (const char *name; listing && (name = g_dir_read_name(listing));) {
            if (strspn(name, "0123456789abcdef") != ENTRY_NAME_LENGTH || name[ENTRY_NAME_LENGTH])
                continue;
            struct stat status = {};
            char *path = g_build_filename(parent, name, nullptr);
            lstat(path, &status);
            g_autofree char *mark = mark_of(path);
            Entry entry = {
                .path = path,
                .bytes = g_str_equal(kinds[i], CLAIMED) ? remembered_bytes(path) : tree_bytes(path),
                .used_s = status.st_mtime,
                .is_damaged = g_file_test(mark, G_FILE_TEST_EXISTS),
            };
            g_ptr_array_add(entries, g_memdup2(&entry, sizeof entry));
        }
    }
    g_ptr_array_sort(entries, newest_first);
    return entries;
}

static char *path_of(const char *name)
{
    return g_build_filename(folder, name, nullptr);
}

/* An entry leaves by one rename, so that a kill cannot leave half of it in place. */
static void trim(gint64 bound_bytes)
{
    g_autofree char *scratch = path_of(SCRATCH),
                    *leaving = g_build_filename(scratch, "old", nullptr);
    g_autoptr(GPtrArray) entries = list_entries();
    tree_remove(scratch);
    mkdir(scratch, 0700);
    gint64 bytes = 0;
    FOR_EACH (const Entry, entry, entries) {
        if (!entry->is_damaged)
            bytes += entry->bytes;
        if (entry->is_damaged || bytes > bound_bytes)
            tree_remove(rename(entry->path, leaving) == 0 ? leaving : entry->path);
    }
    rmdir(scratch);
}

void cache_remove_at_release(const char *path)
{
    if (!own_scratch)
        own_scratch = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(own_scratch, g_strdup(path));
}

char *cache_scratch(const char *name, GError **error)
{
    if (!cache_acquire(error))
        return nullptr;
    g_autofree char *parent = g_strdup_printf("%s/" SCRATCH "/%08x", folder, g_random_int());
    cache_remove_at_release(parent);
    g_autofree char *path = g_build_filename(parent, name, nullptr);
    if (is_usable(path))
        return g_steal_pointer(&path);
    (void)FAIL(error, "cannot make %s: %s", path, g_strerror(errno));
    return nullptr;
}

gboolean cache_holds(const char *path)
{
    return folder && path_under(path, folder);
}

gboolean cache_holds_scratch(const char *path)
{
    return path_has_folder(path, SCRATCH);
}

char *cache_entry(const char *kind, const char *inputs, GError **error)
{
    if (!cache_acquire(error))
        return nullptr;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, inputs, -1);
    return g_strdup_printf("%s/%s/%.*s", folder, kind, ENTRY_NAME_LENGTH, digest);
}

gboolean cache_has(const char *entry)
{
    return utimensat(AT_FDCWD, entry, nullptr, 0) == 0;
}

gboolean cache_publish(const char *draft, const char *entry, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(entry);
    mkdir(parent, 0777);
    if (rename(draft, entry) != 0 && errno != ENOTEMPTY && errno != EEXIST)
        return FAIL(error, "cannot make %s: %s", entry, g_strerror(errno));
    entries_made++;
    return TRUE;
}

static void unlock(gpointer descriptor)
{
    close(GPOINTER_TO_INT(descriptor));
}

/* Runs that want the same inputs at once each get an entry of their own. */
char *cache_claim(const char *inputs, GError **error)
{
    if (!claims)
        claims = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unlock);
    for (guint copy = 0;; copy++) {
        g_autofree char *numbered = g_strdup_printf("%u %s", copy, inputs);
        g_autofree char *entry = cache_entry(CLAIMED, numbered, error);
        if (!entry)
            return nullptr;
        int fd = is_usable(entry) ? open(entry, O_RDONLY | O_CLOEXEC) : -1;
        if (fd < 0) {
            (void)FAIL(error, "cannot make %s: %s", entry, g_strerror(errno));
            return nullptr;
        }
        if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            close(fd);
            continue;
        }
        g_hash_table_insert(claims, g_strdup(entry), GINT_TO_POINTER(fd));
        cache_has(entry);
        return g_steal_pointer(&entry);
    }
}

void cache_unclaim(const char *entry)
{
    g_hash_table_remove(claims, entry);
}

static gboolean is_other(gpointer claimed, gpointer descriptor, gpointer entry)
{
    return g_strcmp0(claimed, entry) != 0;
}

void cache_unclaim_all_but(const char *entry)
{
    g_hash_table_foreach_remove(claims, is_other, (char *)entry);
}

void cache_mark_resized(const char *entry)
{
    g_autofree char *file = g_build_filename(entry, SIZE_FILE, nullptr),
                    *scratch = path_of(SCRATCH);
    unlink(file);
    mkdir(scratch, 0700); /* which has cache_release trim */
}

void cache_mark_damaged(const char *entry)
{
    g_autofree char *mark = mark_of(entry);
    tree_write(mark, "", 0, nullptr);
}

gint64 cache_entries_made()
{
    return entries_made;
}

void cache_count_made(gint64 count)
{
    entries_made += count;
}

void cache_release(gint64 bound_bytes)
{
    if (lock_fd < 0)
        return;
    for (guint i = 0; own_scratch && i < own_scratch->len; i++)
        tree_remove(own_scratch->pdata[i]);
    g_clear_pointer(&own_scratch, g_ptr_array_unref);
    g_clear_pointer(&claims, g_hash_table_unref);
    /* Every entry is drafted in the scratch folder and only trimming removes that, so it also tells
     * of runs that were killed, or that ended while another held the lock. */
    g_autofree char *scratch = path_of(SCRATCH);
    if (g_file_test(scratch, G_FILE_TEST_EXISTS) && flock(lock_fd, LOCK_EX | LOCK_NB) == 0)
        trim(bound_bytes);
    flock(lock_fd, LOCK_UN);
}

gboolean cache_clear(GError **error)
{
    if (flock(lock_fd, LOCK_EX | LOCK_NB) != 0)
        return FAIL(error, "another startbench is using %s: try again when it has ended", folder);
    trim(-1);
    g_autofree char *pythons = path_of(PYTHONS);
    tree_remove(pythons);
    return TRUE;
}

CacheSize cache_size()
{
    g_autofree char *pythons = path_of(PYTHONS);
    CacheSize size = {.python_bytes = tree_bytes(pythons)};
    g_autoptr(GPtrArray) entries = list_entries();
    FOR_EACH (const Entry, entry, entries)
        size.entry_bytes += entry->bytes;
    return size;
}
