#include "tree.h"

#include <ftw.h>
#include <stdio.h>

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
