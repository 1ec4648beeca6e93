#include "page_cache.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Of another user's file every page seems cached, and would have to be read. */
    MOST_HELD_BYTES = 64 << 20
};

/* A byte for each page of a mapping, whose lowest bit says whether it is in memory. Unref it. */
static GByteArray *residence_of(void *mapping, gsize size)
{
    gsize page = sysconf(_SC_PAGESIZE);
    GByteArray *pages = g_byte_array_set_size(g_byte_array_new(), (size + page - 1) / page);
    if (mincore(mapping, size, pages->data) != 0)
        g_byte_array_set_size(pages, 0);
    return pages;
}

static gint64 resident_bytes(int fd, gsize size)
{
    void *mapping = mmap(nullptr, size, PROT_READ, MAP_SHARED, fd, 0);
    if (mapping == MAP_FAILED)
        return 0;
    g_autoptr(GByteArray) pages = residence_of(mapping, size);
    munmap(mapping, size);
    gsize count = 0;
    for (guint i = 0; i < pages->len; i++)
        count += pages->data[i] & 1;
    return (gint64)MIN(count * sysconf(_SC_PAGESIZE), size);
}

GBytes *page_cache_hold(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, nullptr);
    char *mapping = file ? g_mapped_file_get_contents(file) : nullptr;
    if (!mapping)
        return nullptr;
    gsize size = MIN(g_mapped_file_get_length(file), MOST_HELD_BYTES);
    g_autoptr(GByteArray) pages = residence_of(mapping, size);
    /* Without read-ahead, which would bring in pages that no sample does. */
    madvise(mapping, size, MADV_RANDOM);
    for (guint i = 0; i < pages->len; i++)
        if (pages->data[i] & 1)
            (void)*(volatile char *)(mapping + i * sysconf(_SC_PAGESIZE));
    return g_mapped_file_get_bytes(file);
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
    if (!mappings && !g_file_get_contents("/proc/self/maps", &mappings, nullptr, nullptr))
        return FALSE;
    g_autofree char *line_end = g_strconcat(" ", path, "\n", nullptr);
    return strstr(mappings, line_end) != nullptr;
}
