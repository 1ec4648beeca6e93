#include "copies.h"

#include "../../measure/instruments/build_steps.h"
#include "../../parallel.h"
#include "../../paths.h"
#include "../cache.h"
#include "../tree.h"
#include "built.h"
#include "git.h"
#include "surroundings.h"

#include <stdio.h>
#include <sys/stat.h>

#define PARENT_PREFIX "run-"

static gboolean add_shared(Sides *sides, const char *typed, GError **error)
{
    g_autofree char *here = g_build_filename(sides->checkout->top, sides->checkout->here, nullptr);
    g_autofree char *whole = g_canonicalize_filename(typed, here), *path = path_of_entry(whole);
    const char *own = checkout_own_path(sides->checkout, path);
    if (!own || !*own || !g_file_test(path, G_FILE_TEST_EXISTS))
        return FAIL(error, "--share takes a file or folder inside the checkout, not '%s'", typed);
    g_ptr_array_add(sides->shared, g_strdup(own));
    return TRUE;
}

/* The folder that an earlier run left its copy in, or nullptr. Free it. */
static char *earlier_parent(const char *entry)
{
    g_autoptr(GDir) listing = g_dir_open(entry, 0, nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_prefix(name, PARENT_PREFIX))
            return g_build_filename(entry, name, nullptr);
    return nullptr;
}

static void place(const Sides *sides, Side *side, const char *parent)
{
    g_free(side->parent);
    g_free(side->root);
    side->parent = g_strdup(parent);
    side->root = surroundings_root_in(sides->checkout, parent);
}

/* Takes `key`. */
static gboolean claim_entry(Side *side, char *key, GError **error)
{
    side->key = key;
    side->entry = key ? cache_claim(key, error) : nullptr;
    side->absent = g_ptr_array_new_with_free_func(g_free);
    side->build = footprint_new();
    side->steps = build_steps_new();
    return side->entry != nullptr;
}

static gboolean restore(const Sides *sides, Side *side)
{
    g_autofree char *earlier = earlier_parent(side->entry);
    if (earlier)
        place(sides, side, earlier);
    return earlier && built_restore(side);
}

gboolean copies_claim_built(const Sides *sides, Side *side, const char *key)
{
    return claim_entry(side, g_strdup(key), nullptr) && restore(sides, side);
}

/* The roots are of one length. */
static gboolean claim(const Sides *sides, Side *side, const char *commit, GError **error)
{
    const char *role = side == &sides->old ? "old" : "new";
    char *key = sides->request->build ? built_inputs(sides, side, commit, error)
                                      : g_strconcat(role, sides->checkout->top, nullptr);
    if (!claim_entry(side, key, error))
        return FALSE;
    side->is_reused = sides->request->build && restore(sides, side);
    if (side->is_reused)
        return TRUE;
    g_autofree char *earlier = earlier_parent(side->entry);
    if (earlier && sides->request->build)
        tree_remove(earlier);
    /* A program may keep a cache under the name of its folder, so other code gets another name. */
    g_autofree char *parent =
        g_strdup_printf("%s/" PARENT_PREFIX "%08x", side->entry, g_random_int());
    place(sides, side, parent);
    if (!earlier || rename(earlier, parent) != 0)
        cache_mark_resized(side->entry);
    g_autoptr(GHashTable) kept = string_set_new();
    g_hash_table_add(kept, g_strdup(path_under(side->root, parent)));
    return tree_prune(parent, kept, error);
}

typedef struct {
    const Sides *sides;
    Side *side;
    const char *commit; /* nullptr for the working tree */
    GError *failure;
} Filling;

static GHashTable *copy_files(const Filling *filling, GError **error)
{
    const Checkout *checkout = filling->sides->checkout;
    Side *side = filling->side;
    g_ptr_array_set_size(side->absent, 0);
    if (filling->commit)
        return checkout_copy_commit(checkout, filling->commit, side->root, side->absent, error);
    return checkout_copy_working_tree(checkout, side->root, error);
}

static void fill(gpointer job, gpointer unused)
{
    Filling *filling = job;
    Side *side = filling->side;
    gboolean was_there = g_file_test(side->root, G_FILE_TEST_EXISTS);
    side->files = copy_files(filling, &filling->failure);
    if (!side->files && was_there) {
        /* What an earlier run left may be in the way. */
        g_clear_error(&filling->failure);
        tree_remove(side->root);
        side->files = copy_files(filling, &filling->failure);
    }
}

static gboolean fill_both(Sides *sides, const char *commit, GError **error)
{
    Filling old = {.sides = sides, .side = &sides->old, .commit = commit};
    Filling new = {.sides = sides, .side = &sides->new, .commit = sides->request->head};
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    FOR_EACH_SIDE (side, sides)
        if (!side->is_reused)
            g_ptr_array_add(jobs, side == old.side ? &old : &new);
    parallel_for_each(jobs, jobs->len, fill, nullptr);
    g_autoptr(GError) first = old.failure, second = new.failure;
    if (first || second)
        return FAIL(error, "%s", (first ? first : second)->message);
    return TRUE;
}

/* A build that is kept must find again all that it was given. */
static gboolean give_shared(const Sides *sides, const Side *side, const char *path, GError **error)
{
    if (sides->request->build || sides_have(sides, path))
        return checkout_copy_path(sides->checkout, path, side->root, error);
    return sides_lend(sides, side, path, error);
}

static gboolean add_extras(const Sides *sides, const Side *side, GError **error)
{
    FOR_EACH (const char, path, sides->shared)
        if (!side->is_reused && !give_shared(sides, side, path, error))
            return FALSE;
    g_autofree char *here = side_path(side, sides->checkout->here);
    g_mkdir_with_parents(here, 0777);
    return TRUE;
}

static gboolean is_same_link(const Sides *sides, const char *old_path, const char *new_path)
{
    g_autofree char *old = g_file_read_link(old_path, nullptr);
    g_autofree char *new = g_file_read_link(new_path, nullptr);
    if (!old || !new)
        return !old && !new;
    const char *in_old = path_under(old, sides->old.root);
    const char *in_new = path_under(new, sides->new.root);
    return g_str_equal(in_old ? in_old : old, in_new ? in_new : new);
}

static gboolean is_same_file(const Sides *sides, const char *file)
{
    g_autofree char *old_path = side_path(&sides->old, file);
    g_autofree char *new_path = side_path(&sides->new, file);
    if (!is_same_link(sides, old_path, new_path))
        return FALSE;
    if (g_file_test(old_path, G_FILE_TEST_IS_SYMLINK))
        return TRUE;
    return files_are_equal(old_path, new_path);
}

static int shortest_first(gconstpointer left, gconstpointer right)
{
    int longer = (int)strlen(*(char *const *)left) - (int)strlen(*(char *const *)right);
    return longer ? longer : compare_strings(left, right);
}

/* Filters such as LFS and autocrlf can give the base other bytes for an unchanged file. */
static gboolean undo_filter(const Sides *sides, const char *file, GError **error)
{
    g_autofree char *path = g_build_filename(sides->checkout->top, file, nullptr);
    g_autofree char *copy = side_path(&sides->old, file);
    struct stat ours, theirs;
    if (sides->old.is_reused || lstat(path, &ours) != 0 || lstat(copy, &theirs) != 0)
        return TRUE;
    gboolean is_filtered = S_ISREG(ours.st_mode) && ours.st_size != theirs.st_size;
    return is_filtered ? tree_copy(path, copy, error) : TRUE;
}

/* Between two commits. Of a submodule that has moved, git names only the folder. */
static GHashTable *files_that_may_differ(const Sides *sides, const char *commit, GError **error)
{
    const char *question[] = {"diff-tree",          "-r",           "-z",
                              "--name-only",        "--no-renames", commit,
                              sides->request->head, nullptr};
    g_autoptr(GPtrArray) names = git_list(sides->checkout->top, question, error);
    if (!names)
        return nullptr;
    GHashTable *files = string_set_new();
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    FOR_EACH (char, name, names) {
        g_hash_table_add(files, g_strdup(name));
        if (!sides_have(sides, name))
            g_ptr_array_add(folders, name);
    }
    g_autoptr(GPtrArray) all = string_set_sorted(sides->new.files);
    FOR_EACH (const char, file, all)
        if (path_under_any(file, folders))
            g_hash_table_add(files, g_strdup(file));
    return files;
}

static gboolean compare_files(Sides *sides, const char *commit, GError **error)
{
    const char *head = sides->request->head;
    g_autoptr(GHashTable) edited = head ? files_that_may_differ(sides, commit, error)
                                        : checkout_possibly_edited(sides->checkout, commit, error);
    if (!edited)
        return FALSE;
    g_autoptr(GPtrArray) files = string_set_sorted(sides->new.files);
    g_autoptr(GPtrArray) old_files = string_set_sorted(sides->old.files);
    FOR_EACH (char, file, old_files)
        if (!g_hash_table_contains(sides->new.files, file))
            g_ptr_array_add(files, file);
    g_ptr_array_sort(files, shortest_first);
    FOR_EACH (char, file, files) {
        gboolean is_in_both = g_hash_table_contains(sides->old.files, file) &&
                              g_hash_table_contains(sides->new.files, file);
        if (is_in_both && !g_hash_table_contains(edited, file)) {
            if (!head && !undo_filter(sides, file, error))
                return FALSE;
        } else if (!is_same_file(sides, file) && !sides_share(sides, file)) {
            g_ptr_array_add(sides->changed, file);
        }
        if (!g_hash_table_contains(sides->by_name, path_name(file)))
            g_hash_table_insert(sides->by_name, (char *)path_name(file), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(sides->by_name, path_name(file)), file);
    }
    g_ptr_array_sort(sides->changed, compare_strings);
    return TRUE;
}

gboolean copies_make(Sides *sides, const char *commit, GError **error)
{
    const char *head = sides->request->head, *revision = sides->request->revision;
    sides->old.label = head ? g_strndup(revision, SHORT_HASH) : g_strdup(revision);
    sides->new.label = head ? g_strndup(head, SHORT_HASH) : g_strdup("the working tree's copy");
    sides->changed = g_ptr_array_new();
    sides->by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)g_ptr_array_unref);
    sides->borrowed = string_set_new();
    sides->shared = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *typed = sides->request->shared; typed && *typed; typed++)
        if (!add_shared(sides, *typed, error))
            return FALSE;
    FOR_EACH_SIDE (side, sides)
        if (!claim(sides, side, commit, error))
            return FALSE;
    if (!fill_both(sides, commit, error))
        return FALSE;
    FOR_EACH_SIDE (side, sides)
        if (!add_extras(sides, side, error))
            return FALSE;
    return compare_files(sides, commit, error);
}
