#include "output.h"

#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* In a folder that the user cannot write to, results go to the user's own state folder. */
static char *default_folder()
{
    if (g_file_test("results", G_FILE_TEST_EXISTS) || access(".", W_OK) == 0)
        return g_strdup("results");
    char *state = g_build_filename(g_get_user_state_dir(), "startbench", "results", nullptr);
    if (g_mkdir_with_parents(state, 0700) == 0 && access(state, W_OK) == 0)
        return state;
    g_free(state);
    return g_strdup(g_get_tmp_dir());
}

/* A device or a pipe is written to, and must never be replaced. */
static gboolean is_stream(const char *path)
{
    return g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/") ||
           (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR));
}

/* Replacing a symbolic link would leave its target as it was. */
static char *followed(const char *path)
{
    char *real = realpath(path, nullptr);
    return real ? real : g_strdup(path);
}

static gboolean can_write_in(const char *folder)
{
    g_autofree char *trial = g_build_filename(folder, ".startbench-XXXXXX", nullptr);
    int fd = g_mkstemp(trial);
    if (fd < 0)
        return FALSE;
    unlink(trial);
    int problem = write(fd, "x", 1) == 1 ? 0 : errno;
    close(fd);
    errno = problem;
    return !problem;
}

gboolean output_check(const char *path, GError **error)
{
    if (path)
        return output_check_file("-o", path, error);
    g_autofree char *folder = default_folder();
    gboolean exists = g_file_test(folder, G_FILE_TEST_EXISTS);
    return can_write_in(exists ? folder : ".") ||
           FAIL(error, "cannot write in %s/: %s; name a file with -o", folder, g_strerror(errno));
}

gboolean output_check_file(const char *option, const char *path, GError **error)
{
    if (!*path || g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR))
        return FAIL(error, "cannot write to '%s': %s takes a file, not a folder", path, option);
    g_autofree char *real = followed(path), *folder = g_path_get_dirname(real);
    gboolean writable =
        (access(path, W_OK) == 0 || errno == ENOENT) && (is_stream(path) || can_write_in(folder));
    return writable || FAIL(error, "cannot write to %s: %s", path, g_strerror(errno));
}

static gboolean write_stream(const char *path, const char *text, GError **error)
{
    FILE *stream = fopen(path, "ae");
    gboolean written = stream && fputs(text, stream) >= 0;
    written = stream && fclose(stream) == 0 && written;
    return written || FAIL(error, "cannot write to %s: %s", path, g_strerror(errno));
}

gboolean output_replace(const char *path, const char *text, GError **error)
{
    g_autofree char *real = followed(path);
    return is_stream(path) ? write_stream(path, text, error)
                           : g_file_set_contents(real, text, -1, error);
}

/* Takes a name that no file has, even if another run wants the same one. */
static gboolean claim(const char *draft, const char *path)
{
    return renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) == 0 ||
           (errno == EINVAL && link(draft, path) == 0);
}

/* A folder that the user made may be meant for git. */
static void make_folder(const char *folder)
{
    if (g_file_test(folder, G_FILE_TEST_EXISTS) || g_mkdir_with_parents(folder, 0777) != 0)
        return;
    g_autofree char *ignore = g_build_filename(folder, ".gitignore", nullptr);
    g_file_set_contents(ignore, "*\n", -1, nullptr);
}

static char *write_new(const char *folder, const char *verb, const char *text, GError **error)
{
    make_folder(folder);
    g_autofree char *draft = g_strdup_printf("%s/.startbench-%08x", folder, g_random_int());
    if (!g_file_set_contents(draft, text, -1, error))
        return nullptr;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
    char *path = g_strdup_printf("%s/%s-%s.json", folder, time, verb);
    for (int attempt = 2; path && !claim(draft, path); attempt++) {
        gboolean taken =
            errno == EEXIST || FAIL(error, "cannot write to %s: %s", path, g_strerror(errno));
        g_free(path);
        path = taken ? g_strdup_printf("%s/%s-%s-%d.json", folder, time, verb, attempt) : nullptr;
    }
    unlink(draft);
    return path;
}

gboolean output_save(const Result *result, const char *path, GError **error)
{
    g_autofree char *text = result_to_text(result), *folder = path ? nullptr : default_folder();
    const char *verb = result->verb;
    g_autofree char *saved = !path ? write_new(folder, verb, text, error)
                             : output_replace(path, text, error) ? g_strdup(path)
                                                                 : nullptr;
    if (saved) {
        print_message("saved", saved);
        return TRUE;
    }
    g_autofree char *rescued = write_new(g_get_tmp_dir(), verb, text, nullptr);
    if (rescued)
        g_prefix_error(error, "the result is in %s instead: ", rescued);
    return FALSE;
}
