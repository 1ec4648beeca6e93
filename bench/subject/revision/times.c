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

static gsize common_length(const char *one, const char *other)
{
    gsize length = 0;
    while (one[length] && one[length] == other[length])
        length++;
    return length;
}

/* The unchanged file that an edited one is likeliest to be compared with, or NULL. Python looks at
 * the time of every module. */
static const char *nearest_unchanged(const Sides *sides, const GPtrArray *files, const char *edited)
{
    const char *nearest = NULL;
    FOR_EACH (const char, file, files) {
        if (nearest && common_length(file, edited) <= common_length(nearest, edited))
            continue;
        if (!g_str_has_suffix(file, ".py") && *path_name(file) != '.' &&
            !sides_differ_in(sides, file))
            nearest = file;
    }
    return nearest;
}

static gboolean has_run(const Observation *run, const char *path)
{
    if (!run->trace || footprint_has(run->footprint, path, USE_READ))
        return TRUE;
    FOR_EACH (const Arrival, arrival, run->trace->arrivals)
        if (g_str_equal(path_name(arrival->file), path_name(path)))
            return TRUE;
    return FALSE;
}

/* A module that the working tree's side looked at and did not load is a product that it found
 * stale, such as a parser's table. NULL if there is none. */
static const char *stale_module(const Sides *sides, const GPtrArray *files)
{
    const Observation *run = sides->new.last_run;
    FOR_EACH (const char, file, files) {
        if (!run || !g_str_has_suffix(file, ".py") || sides_differ_in(sides, file))
            continue;
        g_autofree char *path = side_path(&sides->new, file);
        if (footprint_has(run->footprint, path, USE_EXAMINED) && !has_run(run, path))
            return file;
    }
    return NULL;
}

/* A file that has since been edited may be a source or a product, and is up to date as either if it
 * is as old as its partner. Without one, it counts as older than all others. */
static void level(const Sides *sides, const GPtrArray *files)
{
    struct timespec oldest = {.tv_sec = time(NULL)}, own;
    FOR_EACH (const char, file, files)
        if (time_in_working_tree(sides, file, &own) && own.tv_sec <= oldest.tv_sec)
            oldest.tv_sec = own.tv_sec - 1;
    const char *stale = stale_module(sides, files);
    FOR_EACH (const char, file, files) {
        const char *model = file;
        if (sides_differ_in(sides, file))
            model = stale ? stale : nearest_unchanged(sides, files, file);
        if (!model || !time_in_working_tree(sides, model, &own))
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
