#include "cold.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct ColdFiles {
    GPtrArray *paths;
};

typedef struct {
    gint64 bytes, stuck_bytes, worst_bytes;
    const char *worst;
    int unconfirmed;
} Trial;

static gint64 resident_bytes(int fd, gsize size)
{
    gsize page = sysconf(_SC_PAGESIZE), pages = (size + page - 1) / page, count = 0;
    g_autofree unsigned char *resident = g_malloc0(pages);
    void *mapping = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (mapping == MAP_FAILED)
        return 0;
    mincore(mapping, size, resident);
    munmap(mapping, size);
    for (gsize i = 0; i < pages; i++)
        count += resident[i] & 1;
    return (gint64)MIN(count * page, size);
}

static void try_out(const char *path, Trial *trial)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    fstat(fd, &status);
    fdatasync(fd); /* pages that are still to be written cannot be evicted */
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    /* To anyone else, mincore says that all of a file is resident. */
    gboolean may_look = status.st_uid == geteuid() || access(path, W_OK) == 0;
    gint64 stuck = may_look ? resident_bytes(fd, status.st_size) : 0;
    close(fd);
    trial->unconfirmed += !may_look;
    trial->bytes += status.st_size;
    trial->stuck_bytes += stuck;
    if (stuck > trial->worst_bytes) {
        trial->worst_bytes = stuck;
        trial->worst = path;
    }
}

ColdFiles *cold_files_take(Result *result, Arm *arm, GError **error)
{
    g_auto(GStrv) listed = g_steal_pointer(&arm->cold_files);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    /* What startbench itself has mapped, such as libc, no running system is ever without. */
    g_autofree char *own = NULL;
    g_file_get_contents("/proc/self/maps", &own, NULL, NULL);
    Trial trial = {0};
    for (char **each = listed; *each; each++) {
        const char *path = *each;
        g_autofree char *line_end = g_strconcat(" ", path, "\n", NULL);
        if (!own || !strstr(own, line_end)) {
            g_ptr_array_add(paths, g_strdup(path));
            try_out(path, &trial);
        }
    }
    if (!trial.bytes || trial.stuck_bytes > trial.bytes / 10) {
        (void)FAIL(error,
                   "cannot start cold: %s stays in memory, because another process has it "
                   "mapped or it is on a memory file system",
                   trial.worst ? trial.worst : "all");
        return NULL;
    }
    if (trial.unconfirmed)
        result_add_finding(result, FINDING_EVICTION_UNCONFIRMED);
    arm->cold =
        (Eviction){.files = paths->len, .bytes = trial.bytes, .stuck_bytes = trial.stuck_bytes};
    return g_memdup2(&(ColdFiles){g_steal_pointer(&paths)}, sizeof(ColdFiles));
}

void cold_files_free(ColdFiles *files)
{
    g_ptr_array_unref(files->paths);
    g_free(files);
}

void cold_files_evict(const ColdFiles *files)
{
    FOR_EACH (const char, path, files->paths) {
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd >= 0) {
            posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
            close(fd);
        }
    }
}

gboolean cold_confirm_sample(Arm *arm, const LaunchReply *reply, GError **error)
{
    arm_add_value(arm, METRIC_READ, reply->usage.ru_inblock * 512LL);
    return reply->usage.ru_inblock > 0 ||
           FAIL(error, "read nothing from storage, so its start was not cold: this file system "
                       "does not let files be evicted");
}
