#include "page_cache.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static gint64 resident_bytes(int fd, gsize size)
{
    gsize page = sysconf(_SC_PAGESIZE), pages = (size + page - 1) / page, count = 0;
    void *mapping = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (mapping == MAP_FAILED)
        return 0;
    g_autofree unsigned char *resident = g_malloc0(pages);
    mincore(mapping, size, resident);
    munmap(mapping, size);
    for (gsize i = 0; i < pages; i++)
        count += resident[i] & 1;
    return (gint64)MIN(count * page, size);
}

void page_cache_drop(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    close(fd);
}

Residue page_cache_evict(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return (Residue){.is_known = TRUE};
    struct stat status;
    fstat(fd, &status);
    /* To anyone else, mincore says that all of a file is resident. */
    Residue residue = {.bytes = status.st_size,
                       .is_known = status.st_uid == geteuid() || access(path, W_OK) == 0};
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    if (resident_bytes(fd, status.st_size)) {
        fdatasync(fd);
        posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
        residue.stuck_bytes = residue.is_known ? resident_bytes(fd, status.st_size) : 0;
    }
    close(fd);
    return residue;
}

gboolean page_cache_is_ours(const char *path)
{
    static char *mappings;
    if (!mappings && !g_file_get_contents("/proc/self/maps", &mappings, NULL, NULL))
        return FALSE;
    g_autofree char *line_end = g_strconcat(" ", path, "\n", NULL);
    return strstr(mappings, line_end) != NULL;
}
