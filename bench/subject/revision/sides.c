#include "sides.h"

#include "../../paths.h"
#include "../tree.h"
#include "git.h"

char *side_path(const Side *side, const char *file)
{
    return g_build_filename(side->root, file, NULL);
}

gboolean side_owns(const Side *side, const char *path)
{
    return path_under(path, side->root) || footprint_has_within(side->build, path, USE_CREATED);
}

gboolean side_uses_venv(const Side *side)
{
    if (!side->venv)
        return FALSE;
    g_autoptr(GPtrArray) read = footprint_paths(side->last_run->footprint, USE_READ);
    FOR_EACH (const char, path, read)
        if (path_under(path, side->venv))
            return TRUE;
    return FALSE;
}

static gboolean is_same_link(const Sides *sides, const char *old_path, const char *new_path)
{
    g_autofree char *old = g_file_read_link(old_path, NULL);
    g_autofree char *new = g_file_read_link(new_path, NULL);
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

static gboolean is_in_submodule(const Checkout *checkout, const char *file)
{
    FOR_EACH (const char, folder, checkout->nested)
        if (path_under(file, folder))
            return TRUE;
    return FALSE;
}

/* What differs from the commit, and what git has been told not to look at. Unref it. */
static GHashTable *possibly_edited(const Checkout *checkout, const char *commit, GError **error)
{
    const char *diff[] = {"diff",          "-z",   "--name-only", "--no-renames",
                          "--no-ext-diff", commit, "--",          NULL};
    g_autoptr(GPtrArray) differing = git_list(checkout->top, diff, error);
    if (!differing)
        return NULL;
    g_autoptr(GPtrArray) tagged =
        git_list(checkout->top, (const char *[]){"ls-files", "-zv", NULL}, error);
    if (!tagged)
        return NULL;
    GHashTable *files = string_set_new();
    FOR_EACH (const char, file, differing)
        g_hash_table_add(files, g_strdup(file));
    FOR_EACH (const char, line, tagged) /* "TAG NAME" */
        if (*line != 'H')
            g_hash_table_add(files, g_strdup(line + strlen("H ")));
    return files;
}

/* Filters such as LFS and autocrlf can give the base other bytes for an unchanged file. */
static gboolean undo_filters(Sides *sides, const char *commit, GError **error)
{
    g_autoptr(GHashTable) differing = possibly_edited(sides->checkout, commit, error);
    if (!differing)
        return FALSE;
    for (guint i = sides->changed->len; i-- > 0;) {
        const char *file = sides->changed->pdata[i];
        if (g_hash_table_contains(differing, file) || is_in_submodule(sides->checkout, file) ||
            !g_hash_table_contains(sides->old.files, file) ||
            !g_hash_table_contains(sides->new.files, file))
            continue;
        g_autofree char *path = side_path(&sides->new, file), *copy = side_path(&sides->old, file);
        if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            continue;
        if (!tree_copy(path, copy, error))
            return FALSE;
        g_ptr_array_remove_index(sides->changed, i);
    }
    return TRUE;
}

static void compare_files(Sides *sides)
{
    g_autoptr(GPtrArray) files = string_set_sorted(sides->new.files);
    g_autoptr(GPtrArray) old_files = string_set_sorted(sides->old.files);
    FOR_EACH (char, file, old_files)
        if (!g_hash_table_contains(sides->new.files, file))
            g_ptr_array_add(files, file);
    g_ptr_array_sort(files, shortest_first);
    FOR_EACH (char, file, files) {
        if (!is_same_file(sides, file) && !sides_share(sides, file))
            g_ptr_array_add(sides->changed, file);
        if (!g_hash_table_contains(sides->by_name, path_name(file)))
            g_hash_table_insert(sides->by_name, (char *)path_name(file), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(sides->by_name, path_name(file)), file);
    }
    g_ptr_array_sort(sides->changed, compare_strings);
}

static gboolean share(Sides *sides, const char *typed, GError **error)
{
    g_autofree char *here = g_build_filename(sides->checkout->top, sides->checkout->here, NULL);
    g_autofree char *whole = g_canonicalize_filename(typed, here), *path = path_of_entry(whole);
    const char *own = checkout_own_path(sides->checkout, path);
    if (!own || !*own || !g_file_test(path, G_FILE_TEST_EXISTS))
        return FAIL(error, "--share takes a file or folder inside the checkout, not '%s'", typed);
    g_ptr_array_add(sides->shared, g_strdup(own));
    return checkout_copy_path(sides->checkout, own, sides->old.root, error) &&
           checkout_copy_path(sides->checkout, own, sides->new.root, error);
}

gboolean sides_copy(Sides *sides, const char *commit, const char *scratch, GError **error)
{
    /* The roots are of one length, and have a parent of their own for what lies beside the tree. */
    g_autofree char *parent = path_resolved(scratch);
    sides->old.label = sides->request->revision;
    sides->old.root = g_build_filename(parent, "old", NULL);
    sides->new.label = "the working tree's copy";
    sides->new.root = g_build_filename(parent, "new", NULL);
    sides->changed = g_ptr_array_new();
    sides->by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    sides->borrowed = string_set_new();
    sides->shared = g_ptr_array_new_with_free_func(g_free);
    sides->old.absent = g_ptr_array_new_with_free_func(g_free);
    sides->old.files =
        checkout_copy_commit(sides->checkout, commit, sides->old.root, sides->old.absent, error);
    if (!sides->old.files)
        return FALSE;
    sides->new.files = checkout_copy_working_tree(sides->checkout, sides->new.root, error);
    if (!sides->new.files)
        return FALSE;
    for (const char *const *typed = sides->request->shared; typed && *typed; typed++)
        if (!share(sides, *typed, error))
            return FALSE;
    FOR_EACH_SIDE (side, sides) {
        g_autofree char *here = side_path(side, sides->checkout->here);
        g_mkdir_with_parents(here, 0777);
        side->build = footprint_new();
    }
    compare_files(sides);
    return undo_filters(sides, commit, error);
}

void sides_clear(Sides *sides)
{
    g_clear_pointer(&sides->changed, g_ptr_array_unref);
    g_clear_pointer(&sides->by_name, g_hash_table_unref);
    g_clear_pointer(&sides->borrowed, g_hash_table_unref);
    g_clear_pointer(&sides->project_names, g_hash_table_unref);
    g_clear_pointer(&sides->shared, g_ptr_array_unref);
    FOR_EACH_SIDE (side, sides) {
        g_free(side->root);
        g_free(side->venv);
        g_clear_pointer(&side->files, g_hash_table_unref);
        g_clear_pointer(&side->absent, g_ptr_array_unref);
        g_clear_pointer(&side->launch, launch_free);
        g_clear_pointer(&side->build, footprint_free);
        if (side->first_run != side->last_run)
            observation_free(side->first_run);
        g_clear_pointer(&side->last_run, observation_free);
    }
    g_clear_pointer(&sides->checkout, checkout_free);
}

gboolean sides_have(const Sides *sides, const char *file)
{
    return g_hash_table_contains(sides->old.files, file) ||
           g_hash_table_contains(sides->new.files, file);
}

gboolean sides_differ_in(const Sides *sides, const char *file)
{
    const GPtrArray *changed = sides->changed;
    return changed->len &&
           bsearch(&file, changed->pdata, changed->len, sizeof file, compare_strings) != NULL;
}

gboolean sides_share(const Sides *sides, const char *file)
{
    FOR_EACH (const char, shared, sides->shared)
        if (path_under(file, shared))
            return TRUE;
    return FALSE;
}

/* Python looks at a source before it takes the bytecode, wherever that is kept. */
gboolean run_loaded(const Observation *run, const char *path)
{
    Use uses = g_str_has_suffix(path, ".py") ? USE_READ | USE_EXAMINED : USE_READ;
    return footprint_has(run->footprint, path, uses);
}

gboolean sides_read(const Sides *sides, const char *file)
{
    FOR_EACH_SIDE (side, sides) {
        g_autofree char *path = side_path(side, file), *real = path_resolved(path);
        if (run_loaded(side->last_run, real))
            return TRUE;
    }
    return FALSE;
}

const GPtrArray *sides_named(const Sides *sides, const char *name)
{
    static const GPtrArray none;
    const GPtrArray *files = g_hash_table_lookup(sides->by_name, name);
    return files ? files : &none;
}

gboolean is_sample_material(const char *file)
{
    static const char *const folders[] = {"test",     "tests",   "doc",   "docs", "examples",
                                          "fixtures", "testing", "mocks", "stubs"};
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++)
        if (path_has_folder(file, folders[i]))
            return TRUE;
    return FALSE;
}
