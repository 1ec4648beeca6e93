#include "times.h"

#include "../../paths.h"
#include "guard.h"

#include <fcntl.h>
#include <sys/stat.h>

/* The age of the base's version of a file that has since been edited. */
typedef enum {
    AGE_OF_NEAREST, /* up to date as a source or as a product, if that file is its partner */
    AGE_OF_OLDEST,  /* up to date as the source of any file */
    AGES,
} Age;

enum {
    RUNS_FOR_EACH_AGE = 2
};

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

/* The unchanged file that an edited one is likeliest to be compared with, or nullptr. Python looks
 * at the time of every module. */
static const char *nearest_unchanged(const Sides *sides, const GPtrArray *files, const char *edited)
{
    const char *nearest = nullptr;
    FOR_EACH (const char, file, files) {
        if (nearest && common_length(file, edited) <= common_length(nearest, edited))
            continue;
        if (!g_str_has_suffix(file, ".py") && *path_name(file) != '.' &&
            !sides_differ_in(sides, file))
            nearest = file;
    }
    return nearest;
}

static void level(const Sides *sides, const GPtrArray *files, Age age)
{
    struct timespec oldest = {.tv_sec = time(nullptr)}, own;
    FOR_EACH (const char, file, files)
        if (time_in_working_tree(sides, file, &own) && own.tv_sec <= oldest.tv_sec)
            oldest.tv_sec = own.tv_sec - 1;
    FOR_EACH (const char, file, files) {
        const char *model = file;
        if (sides_differ_in(sides, file))
            model = age == AGE_OF_NEAREST ? nearest_unchanged(sides, files, file) : nullptr;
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
    level(sides, files, AGE_OF_NEAREST);
}

/* Python looks at the time of every module. */
static gboolean may_compare_an_edited_file(const Sides *sides)
{
    FOR_EACH (const char, file, sides->changed) {
        g_autofree char *path = side_path(&sides->old, file);
        if (!g_str_has_suffix(file, ".py") &&
            footprint_has(sides->old.last_run->footprint, path, USE_EXAMINED))
            return TRUE;
    }
    return FALSE;
}

static gint64 run_base_us(const Sides *sides)
{
    g_autoptr(Launch) launch = launch_copy(sides->old.launch);
    launch_set(launch, "PYTHONDONTWRITEBYTECODE", "1");
    Confinement confinement = {.sides = sides, .side = &sides->old};
    gint64 start_us = g_get_monotonic_time();
    g_autoptr(Observation) seen =
        observe_once(launch, BYTECODE_NEVER, guard_for(&confinement), nullptr);
    return seen && !seen->failure ? g_get_monotonic_time() - start_us : G_MAXINT64;
}

/* The base is up to date at the age at which it does less. If neither matters, either will do. */
static Age age_that_is_up_to_date(const Sides *sides, const GPtrArray *files)
{
    gint64 least_us[AGES] = {G_MAXINT64, G_MAXINT64};
    for (int run = 0; run < AGES * RUNS_FOR_EACH_AGE; run++) {
        Age age = run % AGES;
        level(sides, files, age);
        gint64 us = run_base_us(sides);
        least_us[age] = MIN(least_us[age], us);
    }
    return least_us[AGE_OF_OLDEST] < least_us[AGE_OF_NEAREST] ? AGE_OF_OLDEST : AGE_OF_NEAREST;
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
    gboolean is_in_doubt = may_compare_an_edited_file(sides);
    level(sides, files, is_in_doubt ? age_that_is_up_to_date(sides, files) : AGE_OF_NEAREST);
}
