#include "times.h"

#include "../../paths.h"

#include <fcntl.h>
#include <sys/stat.h>

static gboolean time_in_working_tree(const Sides *sides, const char *file, struct timespec *time)
{
    g_autofree char *path = side_path(&sides->new, file);
    struct stat status;
    if (lstat(path, &status) != 0)
        return FALSE;
    *time = status.st_mtim;
    return TRUE;
}

/* A file that has since been edited counts as older than all others, so that whatever was made from
 * it is up to date. */
static void level(const Sides *sides, const GPtrArray *files)
{
    struct timespec oldest = {.tv_sec = time(NULL)}, own;
    FOR_EACH (const char, file, files)
        if (time_in_working_tree(sides, file, &own) && own.tv_sec <= oldest.tv_sec)
            oldest.tv_sec = own.tv_sec - 1;
    FOR_EACH (const char, file, files) {
        if (sides_differ_in(sides, file) || !time_in_working_tree(sides, file, &own))
            own = oldest;
        g_autofree char *path = side_path(&sides->old, file);
        if (!path_passes_link(path))
            utimensat(AT_FDCWD, path, (struct timespec[]){own, own}, AT_SYMLINK_NOFOLLOW);
    }
}

void times_level_all(const Sides *sides)
{
    g_autoptr(GPtrArray) files = string_set_sorted(sides->old.files);
    level(sides, files);
}

void times_level_consulted(const Sides *sides)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    FOR_EACH_SIDE (side, sides) {
        g_autoptr(GPtrArray) seen = footprint_paths(side->last_run->footprint, USE_CONSULTED);
        FOR_EACH (const char, path, seen) {
            const char *file = path_under(path, side->root);
            if (file && g_hash_table_contains(sides->old.files, file))
                g_ptr_array_add(files, (char *)file);
        }
    }
    level(sides, files);
}
