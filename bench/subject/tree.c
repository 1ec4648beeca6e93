#include "tree.h"

#include "../paths.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum {
    OPEN_FOLDERS = 32
};

static gint64 total_bytes;

static int add_size(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    total_bytes += kind == FTW_NS ? 0 : status->st_blocks * 512;
    return 0;
}

gint64 tree_bytes(const char *path)
{
    total_bytes = 0;
    nftw(path, add_size, OPEN_FOLDERS, FTW_PHYS);
    return total_bytes;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    remove(path);
    return 0;
}

void tree_remove(const char *path)
{
    nftw(path, remove_one, OPEN_FOLDERS, FTW_PHYS | FTW_DEPTH);
}

static gboolean fail_to_make(const char *path, GError **error)
{
    return FAIL(error, "cannot make %s: %s", path, g_strerror(errno));
}

static gboolean make_room_for(const char *path, GError **error)
{
    /* What is replaced must be ours, and behind a link may lie the user's own files. */
    g_autofree char *canonical = g_canonicalize_filename(path, nullptr);
    if (path_passes_link(canonical))
        return FAIL(error, "cannot make %s: one of its folders is a link", path);
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail_to_make(folder, error);
    if (unlink(path) != 0 && errno != ENOENT)
        tree_remove(path);
    return TRUE;
}

gboolean tree_link(const char *target, const char *to, GError **error)
{
    if (!make_room_for(to, error))
        return FALSE;
    return symlink(target, to) == 0 ? TRUE : fail_to_make(to, error);
}

gboolean tree_write(const char *to, const char *text, gssize length, GError **error)
{
    return make_room_for(to, error) &&
           g_file_set_contents_full(to, text, length, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

static gboolean copy_file(const char *from, const struct stat *status, const char *to,
                          GError **error)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return FAIL(error, "cannot read %s: %s", from, g_strerror(errno));
    int copy = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status->st_mode & 0777);
    ssize_t count = copy < 0 ? -1 : 1;
    while (count > 0)
        count = sendfile(copy, source, nullptr, 1 << 30);
    gboolean copied = count == 0 ? TRUE : fail_to_make(to, error);
    if (copy >= 0) {
        futimens(copy, (struct timespec[]){status->st_atim, status->st_mtim});
        close(copy);
    }
    close(source);
    return copied;
}

static gboolean copy_folder(const char *from, const char *to, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(from, 0, error);
    if (!listing)
        return FALSE;
    if (mkdir(to, 0777) != 0)
        return fail_to_make(to, error);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *source = g_build_filename(from, name, nullptr);
        g_autofree char *copy = g_build_filename(to, name, nullptr);
        if (!tree_copy(source, copy, error))
            return FALSE;
    }
    return TRUE;
}

gboolean tree_copy(const char *from, const char *to, GError **error)
{
    struct stat status;
    if (lstat(from, &status) != 0)
        return FAIL(error, "cannot read %s: %s", from, g_strerror(errno));
    if (S_ISLNK(status.st_mode)) {
        g_autofree char *target = g_file_read_link(from, error);
        return target && tree_link(target, to, error);
    }
    if (!make_room_for(to, error))
        return FALSE;
    if (S_ISDIR(status.st_mode))
        return copy_folder(from, to, error);
    /* A socket or a pipe has no content. */
    return S_ISREG(status.st_mode) ? copy_file(from, &status, to, error) : TRUE;
}

static gint64 to_ns(struct timespec time)
{
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* Any change to the original, even one that keeps its size and time, makes its ctime the later. */
static gboolean is_current_copy(const struct stat *original, const struct stat *copy)
{
    return S_ISREG(copy->st_mode) && original->st_size == copy->st_size &&
           to_ns(original->st_mtim) == to_ns(copy->st_mtim) &&
           to_ns(original->st_ctim) < to_ns(copy->st_ctim) &&
           (original->st_mode & S_IXUSR) == (copy->st_mode & S_IXUSR);
}

gboolean tree_update(const char *from, const char *to, GError **error)
{
    struct stat original, copy;
    if (lstat(from, &original) != 0 || !S_ISREG(original.st_mode))
        return tree_copy(from, to, error);
    if (lstat(to, &copy) == 0)
        return is_current_copy(&original, &copy) ? TRUE : tree_copy(from, to, error);
    /* Most files find their folder made, and are spared the checks. */
    return copy_file(from, &original, to, nullptr) || tree_copy(from, to, error);
}

static gboolean is_real_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

typedef struct {
    const char *root;
    GHashTable *kept, *folders;
} Pruning;

static gboolean prune_folder(const Pruning *pruning, const char *folder, GError **error)
{
    g_autofree char *whole = g_build_filename(pruning->root, folder, nullptr);
    g_autoptr(GDir) listing = g_dir_open(whole, 0, nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *entry = g_build_filename(folder, name, nullptr);
        if (g_hash_table_contains(pruning->kept, entry))
            continue;
        g_autofree char *path = g_build_filename(whole, name, nullptr);
        if (g_hash_table_contains(pruning->folders, entry) && is_real_folder(path)) {
            if (!prune_folder(pruning, entry, error))
                return FALSE;
            continue;
        }
        tree_remove(path);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return FAIL(error, "cannot remove %s", path);
    }
    return TRUE;
}

gboolean tree_prune(const char *root, GHashTable *kept, GError **error)
{
    g_autoptr(GHashTable) folders = string_set_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, kept);
    for (gpointer key; g_hash_table_iter_next(&each, &key, nullptr);) {
        const char *path = key;
        for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
            g_hash_table_add(folders, g_strndup(path, slash - path));
    }
    return prune_folder(&(Pruning){.root = root, .kept = kept, .folders = folders}, "", error);
}

static void add_stamps(GHashTable *stamps, const char *root, const char *entry)
{
    g_autofree char *path = g_build_filename(root, entry, nullptr);
    gboolean is_repository = g_str_equal(path_name(entry), ".git");
    if (!is_real_folder(path)) {
        g_hash_table_insert(stamps, g_strdup(entry), file_stamp(path));
        return;
    }
    guint before = g_hash_table_size(stamps);
    g_autoptr(GDir) listing = is_repository ? nullptr : g_dir_open(path, 0, nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *inside = g_build_filename(entry, name, nullptr);
        add_stamps(stamps, root, inside);
    }
    /* A name with a slash at its end keeps the folder from tree_prune, but not what it may get. */
    if (g_hash_table_size(stamps) == before)
        g_hash_table_insert(stamps, g_strconcat(entry, is_repository ? "" : "/", nullptr),
                            g_strdup(""));
}

GHashTable *tree_stamps(const char *root)
{
    GHashTable *stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    add_stamps(stamps, root, "");
    return stamps;
}

char *file_stamp(const char *path)
{
    struct stat status = {};
    stat(path, &status);
    return g_strdup_printf("%llu %lld %lld.%ld", (unsigned long long)status.st_ino,
                           (long long)status.st_size, (long long)status.st_mtim.tv_sec,
                           status.st_mtim.tv_nsec);
}

GBytes *file_bytes(const char *path)
{
    char *content;
    gsize length;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &content, &length, nullptr))
        return nullptr;
    return g_bytes_new_take(content, length);
}

char *file_text(const char *path)
{
    g_autoptr(GBytes) content = file_bytes(path);
    if (!content || !g_bytes_get_size(content))
        return g_strdup("");
    return g_strndup(g_bytes_get_data(content, nullptr), g_bytes_get_size(content));
}

/* As file_bytes, but a page is read only when it is looked at. */
static GBytes *mapped_bytes(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return nullptr;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, nullptr);
    return file ? g_mapped_file_get_bytes(file) : nullptr;
}

gboolean files_are_equal(const char *one, const char *other)
{
    g_autoptr(GBytes) ours = mapped_bytes(one), theirs = mapped_bytes(other);
    return ours && theirs && g_bytes_equal(ours, theirs);
}

gboolean file_holds_more(const char *one, const char *other)
{
    struct stat ours = {}, theirs = {};
    stat(one, &ours);
    stat(other, &theirs);
    return ours.st_size > theirs.st_size + theirs.st_size / 4;
}

gboolean file_is_script(const char *path)
{
    char start[2];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FALSE;
    gboolean is_script = read(fd, start, sizeof start) == 2 && memcmp(start, "#!", 2) == 0;
    close(fd);
    return is_script;
}

GBytes *file_bytes_replacing(const char *path, const char *old, const char *new)
{
    GBytes *bytes = file_bytes(path);
    if (!bytes)
        return nullptr;
    gsize size, length = strlen(old);
    char *content = g_bytes_unref_to_data(bytes, &size);
    for (char *at = content; size && (at = memmem(at, content + size - at, old, length));)
        at = mempcpy(at, new, length);
    return g_bytes_new_take(content, size);
}

gboolean tree_rewrite(const char *path, GBytes *content)
{
    struct stat status;
    g_autoptr(GBytes) present = file_bytes(path);
    if (!present || lstat(path, &status) != 0)
        return FALSE;
    if (g_bytes_equal(present, content))
        return TRUE;
    return tree_write(path, g_bytes_get_data(content, nullptr), (gssize)g_bytes_get_size(content),
                      nullptr) &&
           chmod(path, status.st_mode) == 0 &&
           utimensat(AT_FDCWD, path, (struct timespec[]){status.st_atim, status.st_mtim}, 0) == 0;
}
