#include "input.h"

#include "../paths.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_PIPED_BYTES = 256 << 20
};

static gboolean keep_in_memory(int source, int memory, GError **error)
{
    char chunk[1 << 16];
    for (gsize total = 0; total <= MAX_PIPED_BYTES;) {
        ssize_t count = read(source, chunk, sizeof chunk);
        if (count == 0)
            return TRUE;
        if (count < 0 || write(memory, chunk, count) != count)
            return FAIL(error, "%s", g_strerror(errno));
        total += count;
    }
    return FAIL(error, "it gives more than the limit of %d MB for a pipe: save it as a file",
                MAX_PIPED_BYTES >> 20);
}

static char *path_for(int fd, GError **error)
{
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd), *real = path_resolved(link);
    if (g_file_test(real, G_FILE_TEST_IS_REGULAR) && !path_under(real, "/proc"))
        return g_steal_pointer(&real);
    int memory = memfd_create("startbench-input", MFD_CLOEXEC);
    if (!keep_in_memory(fd, memory, error))
        return nullptr;
    return g_strdup_printf("/proc/%d/fd/%d", getpid(), memory);
}

const char *input_prepare(const char *typed, GError **error)
{
    int fd = g_str_equal(typed, "-") ? dup(STDIN_FILENO) : open(typed, O_RDONLY | O_CLOEXEC);
    g_autofree char *path = nullptr;
    if (fd < 0) {
        (void)FAIL(error, "%s", g_strerror(errno));
    } else {
        path = path_for(fd, error);
        close(fd);
    }
    if (!path)
        g_prefix_error(error, "cannot use --input %s: ", typed);
    return g_intern_string(path);
}
