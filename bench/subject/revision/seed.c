#include "seed.h"

#include "../../paths.h"
#include "../cache.h"
#include "../tree.h"
#include "built.h"
#include "copies.h"

#include <fcntl.h>
#include <sys/stat.h>

void seed_free(Seed *seed)
{
    if (seed->earlier.entry)
        cache_unclaim(seed->earlier.entry);
    side_clear(&seed->earlier);
    g_ptr_array_unref(seed->edited);
    g_free(seed);
}

/* Free it. */
static char *mark_of_ban(const Side *side)
{
    return g_build_filename(side->entry, "no-seed", nullptr);
}

void seed_forbid(const Side *side)
{
    g_autofree char *mark = mark_of_ban(side);
    tree_write(mark, "", 0, nullptr);
}

/* It holds the key of the last build's entry. Free it. */
static char *file_of_offer(const Sides *sides)
{
    g_autofree char *request = built_request(sides),
                    *inputs = g_strconcat("seed ", request, nullptr);
    g_autofree char *entry = cache_claim(inputs, nullptr);
    if (!entry)
        return nullptr;
    cache_unclaim(entry);
    return g_build_filename(entry, "last", nullptr);
}

/* An installer leaves stale files where it has run before; a venv shows that one has. CMake starts
 * over in any other folder. */
static gboolean is_incremental(const Side *side)
{
    if (footprint_find_named(side->build, "pyvenv.cfg", USE_WRITTEN) ||
        footprint_find_named(side->build, "CMakeCache.txt", USE_WRITTEN))
        return FALSE;
    g_autoptr(GPtrArray) programs = footprint_paths(side->build, USE_EXECUTED);
    FOR_EACH (const char, program, programs)
        if (is_build_tool(path_name(program)))
            return TRUE;
    return FALSE;
}

gboolean seed_has_misled(const Side *side)
{
    g_autofree char *mark = mark_of_ban(side), *entries = g_path_get_dirname(side->entry);
    if (!side->last_run || g_file_test(mark, G_FILE_TEST_EXISTS) || !is_incremental(side))
        return FALSE;
    const Footprint *runs[] = {side->build, side->first_run->footprint, side->last_run->footprint};
    for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autoptr(GPtrArray) paths = footprint_paths(runs[i], USE_CONSULTED);
        FOR_EACH (const char, path, paths) {
            const char *inside = path_under(path, entries);
            if (inside && strchr(inside, '/') && !path_under(path, side->entry))
                return TRUE;
        }
    }
    return FALSE;
}

void seed_offer(const Sides *sides, const Side *side)
{
    g_autofree char *file = is_incremental(side) ? file_of_offer(sides) : nullptr;
    if (file)
        tree_write(file, side->key, -1, nullptr);
}

static const Side *choose(const Sides *sides, const Side *side, Side *earlier)
{
    const Side *other = side == &sides->old ? &sides->new : &sides->old;
    if (other->built_s)
        return other;
    g_autofree char *file = file_of_offer(sides), *key = file ? file_text(file) : nullptr;
    return key && *key && copies_claim_built(sides, earlier, key) ? earlier : nullptr;
}

/* A product may name its own folder. That of the side is as long, so a binary stays whole. */
static gboolean copy_product(const Side *from, const Side *to, const char *file)
{
    g_autofree char *source = side_path(from, file), *copy = side_path(to, file);
    g_autofree char *target = g_file_read_link(source, nullptr);
    const char *inside = target ? path_under(target, from->parent) : nullptr;
    g_autofree char *moved = inside ? g_build_filename(to->parent, inside, nullptr) : nullptr;
    if (moved)
        return tree_link(moved, copy, nullptr);
    if (!tree_copy(source, copy, nullptr))
        return FALSE;
    g_autoptr(GBytes) own =
        target ? nullptr : file_bytes_replacing(source, from->parent, to->parent);
    return !own || tree_rewrite(copy, own);
}

static void take_time(const char *model, const char *path)
{
    struct stat status;
    if (lstat(model, &status) == 0)
        utimensat(AT_FDCWD, path, (struct timespec[]){status.st_atim, status.st_mtim},
                  AT_SYMLINK_NOFOLLOW);
}

/* Whether the seed's build would have seen that a file of this name has come or gone. */
static gboolean would_notice(const Side *from, const char *file)
{
    g_autofree char *path = side_path(from, file), *folder = g_path_get_dirname(path);
    while (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        *strrchr(folder, '/') = '\0';
    return footprint_has(from->build, path, USE_CONSULTED) ||
           footprint_has(from->build, folder, USE_LISTED);
}

/* make and ninja follow the content of regular files alone. Returns FALSE for any other difference
 * that could matter. */
static gboolean sort_file(Seed *seed, const Side *side, const char *file, GPtrArray *products)
{
    g_autofree char *theirs = side_path(seed->from, file), *ours = side_path(side, file);
    struct stat before, now;
    gboolean was_there = lstat(theirs, &before) == 0, is_there = lstat(ours, &now) == 0;
    if (was_there && !is_there && !g_hash_table_contains(seed->from->files, file)) {
        g_ptr_array_add(products, (char *)file);
        return TRUE;
    }
    /* A list of sources may come from git, which the build need not be seen to ask. */
    if (!was_there && is_there)
        g_ptr_array_add(seed->edited, g_strdup(file));
    if (!was_there || !is_there)
        return !would_notice(seed->from, file);
    if ((before.st_mode ^ now.st_mode) & (S_IFMT | S_IXUSR))
        return FALSE;
    if (S_ISLNK(now.st_mode)) {
        g_autofree char *old_target = g_file_read_link(theirs, nullptr),
                        *target = g_file_read_link(ours, nullptr);
        return g_strcmp0(old_target, target) == 0;
    }
    if (!S_ISREG(now.st_mode) || files_are_equal(theirs, ours))
        return TRUE;
    g_ptr_array_add(seed->edited, g_strdup(file));
    /* A product that is a hard link to it would keep the old content. */
    return before.st_nlink == 1 && !footprint_has(seed->from->build, theirs, USE_WRITTEN);
}

Seed *seed_plant(const Sides *sides, const Side *side)
{
    g_autofree char *ban = mark_of_ban(side);
    g_autoptr(Seed) seed = g_new0(Seed, 1);
    seed->edited = g_ptr_array_new_with_free_func(g_free);
    seed->from =
        g_file_test(ban, G_FILE_TEST_EXISTS) ? nullptr : choose(sides, side, &seed->earlier);
    if (!seed->from || !is_incremental(seed->from) ||
        strlen(seed->from->parent) != strlen(side->parent))
        return nullptr;
    g_autoptr(GHashTable) in_seed = tree_stamps(seed->from->root),
                          in_side = tree_stamps(side->root);
    g_autoptr(GPtrArray) files = string_set_sorted(in_seed), sources = string_set_sorted(in_side);
    g_autoptr(GPtrArray) products = g_ptr_array_new();
    FOR_EACH (char, file, sources)
        if (!g_hash_table_contains(in_seed, file))
            g_ptr_array_add(files, file);
    FOR_EACH (const char, file, files)
        if (!sort_file(seed, side, file, products))
            return nullptr;
    FOR_EACH (const char, file, sources) {
        g_autofree char *theirs = side_path(seed->from, file), *ours = side_path(side, file);
        take_time(theirs, ours);
    }
    FOR_EACH (const char, file, products) {
        g_autofree char *copy = side_path(side, file);
        if (!copy_product(seed->from, side, file))
            tree_remove(copy);
    }
    return g_steal_pointer(&seed);
}

void seed_renew_edited(const Seed *seed, const Side *side)
{
    /* A file's own time comes from a coarse clock, by which the last product could be as new. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    FOR_EACH (const char, file, seed->edited) {
        g_autofree char *path = side_path(side, file);
        utimensat(AT_FDCWD, path, (struct timespec[]){now, now}, AT_SYMLINK_NOFOLLOW);
    }
}

const char *seed_output_left(const Side *side, const BuildStep *step)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, step->outputs);
    for (gpointer file; g_hash_table_iter_next(&each, &file, nullptr);) {
        g_autofree char *path = side_path(side, file);
        /* Python itself sees to it that bytecode follows its source. */
        if (!footprint_has(side->build, path, USE_WRITTEN) && !path_is_bytecode(file) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return file;
    }
    return nullptr;
}

void seed_pass_on(const Seed *seed, Side *side)
{
    FOR_EACH (BuildStep, step, seed->from->steps)
        if (seed_output_left(side, step))
            build_steps_share(side->steps, step);
    const Footprint *earlier = seed->from->build;
    GHashTableIter each;
    g_hash_table_iter_init(&each, earlier->uses);
    for (gpointer path, use; g_hash_table_iter_next(&each, &path, &use);) {
        const char *inside = path_under(path, seed->from->parent);
        /* A search upwards passes through the entry, which holds nothing for a build. */
        if (!inside && path_under(path, seed->from->entry))
            continue;
        g_autofree char *own =
            inside ? g_build_filename(side->parent, inside, nullptr) : g_strdup(path);
        footprint_add(side->build, own, GPOINTER_TO_UINT(use));
        guint readings =
            MAX(footprint_readings(earlier, path), footprint_readings(side->build, own));
        footprint_set_readings(side->build, own, readings);
    }
}
