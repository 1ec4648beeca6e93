#include "image.h"

#include <fcntl.h>
#include <sys/mman.h>

/* An executable that is not position-independent has not moved, and then no page is touched. */
static void relocate(ImageHead *image)
{
    ptrdiff_t moved = (char *)&PyCode_Type - image->code_type;
    ptrdiff_t *words = (ptrdiff_t *)image;
    const uint32_t *outward = (const uint32_t *)(words + image->words);
    for (size_t i = 0, count = moved ? image->outward_count : 0; i < count; i++)
        words[outward[i]] += moved;
}

ImageHead *image_map(const char *file, void *address)
{
    int fd = open(file, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return nullptr;
    void *at = mmap(address, lseek(fd, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    close(fd);
    if (at != address)
        return nullptr;
    relocate(at);
    return at;
}
