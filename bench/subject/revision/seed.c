#include "seed.h"

#include "../../paths.h"
#include "../cache.h"
#include "../tree.h"
#include "built.h"
#include "copies.h"

#include <fcntl.h>
#include <sys/stat.h>

struct Seed {
    Side earlier; /* one that this has claimed, if it is not the other side */
    const Side *from;
    GPtrArray *changed; /* sources that are not as they were for its build */
};

void seed_free(Seed *seed)
{
    if (seed->earlier.entry)
        cache_unclaim(seed->earlier.entry);
    side_clear(&seed->earlier);
    g_ptr_array_unref(seed->changed);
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

/* It holds the inputs that name the last build's entry. Free it. */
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

/* An installer leaves stale files where it has run before; a venv shows that one has. */
static gboolean is_incremental(const Side *side)
{
    static const char *const tools[] = {"make", "gmake", "ninja"};
    if (footprint_find_named(side->build, "pyvenv.cfg", USE_WRITTEN))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(tools); i++)
        if (footprint_find_named(side->build, tools[i], USE_EXECUTED))
            return TRUE;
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

/* Sorts the seed's files into products, and sources that are the same or have changed. */
static void sort_files(Seed *seed, const Side *side, GPtrArray *products, GHashTable *same)
{
    g_autoptr(GHashTable) stamps = tree_stamps(seed->from->root);
    g_autoptr(GPtrArray) files = string_set_sorted(stamps);
    FOR_EACH (const char, file, files) {
        g_autofree char *theirs = side_path(seed->from, file), *ours = side_path(side, file);
        if (g_file_test(ours, G_FILE_TEST_IS_DIR))
            continue;
        if (files_are_equal(theirs, ours))
            g_hash_table_add(same, g_strdup(file));
        else if (g_hash_table_contains(seed->from->files, file) ||
                 g_file_test(ours, G_FILE_TEST_EXISTS))
            g_ptr_array_add(seed->changed, g_strdup(file));
        else
            g_ptr_array_add(products, g_strdup(file));
    }
}

static void date_sources(const Seed *seed, const Side *side, GHashTable *same)
{
    g_autoptr(GHashTable) stamps = tree_stamps(side->root);
    g_autoptr(GPtrArray) files = string_set_sorted(stamps);
    FOR_EACH (const char, file, files) {
        g_autofree char *theirs = side_path(seed->from, file), *ours = side_path(side, file);
        if (g_hash_table_contains(same, file))
            take_time(theirs, ours);
        else
            utimensat(AT_FDCWD, ours, nullptr, AT_SYMLINK_NOFOLLOW);
    }
}

Seed *seed_plant(const Sides *sides, const Side *side)
{
    g_autofree char *ban = mark_of_ban(side);
    g_autoptr(Seed) seed = g_new0(Seed, 1);
    seed->changed = g_ptr_array_new_with_free_func(g_free);
    seed->from =
        g_file_test(ban, G_FILE_TEST_EXISTS) ? nullptr : choose(sides, side, &seed->earlier);
    if (!seed->from || !is_incremental(seed->from) ||
        strlen(seed->from->parent) != strlen(side->parent))
        return nullptr;
    g_autoptr(GPtrArray) products = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) same = string_set_new();
    sort_files(seed, side, products, same);
    date_sources(seed, side, same);
    FOR_EACH (const char, file, products) {
        g_autofree char *copy = side_path(side, file);
        if (!copy_product(seed->from, side, file))
            tree_remove(copy);
    }
    return g_steal_pointer(&seed);
}

static gboolean is_read_less(const Seed *seed, const Side *side, const char *file)
{
    g_autofree char *theirs = side_path(seed->from, file), *ours = side_path(side, file);
    return footprint_readings(side->build, ours) < footprint_readings(seed->from->build, theirs);
}

/* Whether the build gave a product other content than that which it was planted with. */
static gboolean has_changed(const Seed *seed, const Side *side, const char *file)
{
    g_autofree char *theirs = side_path(seed->from, file), *ours = side_path(side, file);
    g_autoptr(GBytes) before = file_bytes_replacing(theirs, seed->from->parent, side->parent),
                      now = file_bytes(ours);
    return before && now && !g_bytes_equal(before, now);
}

/* CPython's build runs its scripts on the interpreter that it has just made, which imports from
 * Lib. */
static gboolean only_ran_scripts(const Seed *seed, const char *file)
{
    g_autofree char *theirs = side_path(seed->from, file);
    return g_str_has_prefix(file, "Lib/") &&
           footprint_has(seed->from->build, theirs, USE_COMPILED) &&
           footprint_find_named(seed->from->build, "pybuilddir.txt", USE_WRITTEN);
}

const char *seed_overlooked_file(const Seed *seed, const Side *side)
{
    FOR_EACH (const char, file, seed->changed)
        if (is_read_less(seed, side, file) && !only_ran_scripts(seed, file))
            return file;
    g_autoptr(GPtrArray) written = footprint_paths(side->build, USE_WRITTEN);
    FOR_EACH (const char, path, written) {
        const char *file = path_under(path, side->root);
        if (file && is_read_less(seed, side, file) && has_changed(seed, side, file))
            return file;
    }
    return nullptr;
}

void seed_pass_on(const Seed *seed, Side *side)
{
    const Footprint *earlier = seed->from->build;
    GHashTableIter each;
    g_hash_table_iter_init(&each, earlier->uses);
    for (gpointer path, use; g_hash_table_iter_next(&each, &path, &use);) {
        const char *inside = path_under(path, seed->from->parent);
        g_autofree char *own =
            inside ? g_build_filename(side->parent, inside, nullptr) : g_strdup(path);
        footprint_add(side->build, own, GPOINTER_TO_UINT(use));
        guint readings =
            MAX(footprint_readings(earlier, path), footprint_readings(side->build, own));
        footprint_set_readings(side->build, own, readings);
    }
}
