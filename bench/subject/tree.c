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
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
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
        count = sendfile(copy, source, NULL, 1 << 30);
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
        g_autofree char *source = g_build_filename(from, name, NULL);
        g_autofree char *copy = g_build_filename(to, name, NULL);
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

GBytes *file_bytes(const char *path)
{
    char *content;
    gsize length;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &content, &length, NULL))
        return NULL;
    return g_bytes_new_take(content, length);
}

char *file_text(const char *path)
{
    g_autoptr(GBytes) content = file_bytes(path);
    if (!content || !g_bytes_get_size(content))
        return g_strdup("");
    return g_strndup(g_bytes_get_data(content, NULL), g_bytes_get_size(content));
}

gboolean files_are_equal(const char *one, const char *other)
{
    g_autoptr(GBytes) ours = file_bytes(one), theirs = file_bytes(other);
    return ours && theirs && g_bytes_equal(ours, theirs);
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
