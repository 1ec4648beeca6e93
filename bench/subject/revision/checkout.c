#include "checkout.h"

#include "../../paths.h"
#include "../tree.h"
#include "git.h"

#include <sys/stat.h>

#define SUBMODULE_MODE "160000"
#define LINK_MODE "120000"

static gboolean is_environment(const Checkout *checkout, const char *folder)
{
    static GMutex lock; /* the two sides are filled at once */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    gpointer known;
    if (!g_hash_table_lookup_extended(checkout->is_environment, folder, nullptr, &known)) {
        known = GINT_TO_POINTER(path_is_environment(folder));
        g_hash_table_insert(checkout->is_environment, g_strdup(folder), known);
    }
    return GPOINTER_TO_INT(known);
}

const char *checkout_own_path(const Checkout *checkout, const char *path)
{
    const char *relative = path_under(path, checkout->top);
    gboolean cache_is_inside = path_under(checkout->cache, checkout->top) != nullptr;
    if (!relative || (cache_is_inside && path_under(path, checkout->cache)))
        return nullptr;
    g_autofree char *folder = g_strdup(path);
    for (char *end = folder + strlen(folder); end > folder + strlen(checkout->top);
         end = strrchr(folder, '/')) {
        *end = '\0';
        if (is_environment(checkout, folder))
            return nullptr;
    }
    return relative;
}

static gboolean is_repository(const char *folder)
{
    g_autofree char *marker = g_build_filename(folder, ".git", nullptr);
    return !g_file_test(folder, G_FILE_TEST_IS_SYMLINK) && g_file_test(marker, G_FILE_TEST_EXISTS);
}

static gboolean list_ignored_modules(Checkout *checkout, const char *repository, GError **error)
{
    const char *question[] = {"ls-files",           "-z",   "--others", "--ignored",
                              "--exclude-standard", "*.py", "*.so",     nullptr};
    g_autoptr(GPtrArray) names = git_list(repository, question, error);
    if (!names)
        return FALSE;
    FOR_EACH (const char, name, names) {
        if (path_has_folder(name, "site-packages") || *name == '.' || g_str_has_suffix(name, "/"))
            continue;
        g_autofree char *path = g_build_filename(repository, name, nullptr);
        const char *own = checkout_own_path(checkout, path);
        if (own)
            g_ptr_array_add(checkout->modules, g_strdup(own));
    }
    return TRUE;
}

static gboolean list_files(Checkout *checkout, const char *repository, GError **error)
{
    const char *question[] = {"ls-files",           "-zv",  "--cached", "--others",
                              "--exclude-standard", nullptr};
    g_autoptr(GPtrArray) lines = git_list(repository, question, error);
    if (!lines)
        return FALSE;
    g_autofree char *last_folder = nullptr;
    gboolean is_own_folder = FALSE;
    FOR_EACH (const char, line, lines) { /* "TAG NAME" */
        const char *name = line + strlen("H ");
        g_autofree char *path = g_canonicalize_filename(name, repository);
        g_autofree char *folder = g_path_get_dirname(path);
        if (g_strcmp0(folder, last_folder) != 0) {
            /* The index still lists the files of a folder that has been replaced with a link. */
            is_own_folder = checkout_own_path(checkout, folder) && !path_passes_link(path);
            g_free(last_folder);
            last_folder = g_steal_pointer(&folder);
        }
        if (!is_own_folder || path_has_folder(name, "__pycache__"))
            continue;
        const char *own = path_under(path, checkout->top);
        gboolean is_file = g_file_test(path, G_FILE_TEST_IS_SYMLINK | G_FILE_TEST_IS_REGULAR);
        gboolean is_left_out =
            g_ascii_toupper(*line) == 'S' && !g_file_test(path, G_FILE_TEST_EXISTS);
        if (is_file || is_left_out) {
            g_hash_table_add(checkout->files, g_strdup(own));
            if (*line != 'H' || !g_str_equal(repository, checkout->top))
                g_ptr_array_add(checkout->unvouched, g_strdup(own));
        } else if (is_repository(path)) {
            g_ptr_array_add(checkout->nested, g_strdup(own));
            if (!list_files(checkout, path, error))
                return FALSE;
        }
    }
    return list_ignored_modules(checkout, repository, error);
}

Checkout *checkout_open(const char *cache, GError **error)
{
    char *top = git_find_top(error);
    if (!top)
        return nullptr;
    g_autofree char *here = path_resolved(".");
    const char *inside = path_under(here, top);
    g_autoptr(Checkout) checkout = g_new(Checkout, 1);
    *checkout = (Checkout){
        .top = top,
        .here = g_strdup(inside ? inside : ""),
        .cache = path_resolved(cache),
        .files = string_set_new(),
        .nested = g_ptr_array_new_with_free_func(g_free),
        .unvouched = g_ptr_array_new_with_free_func(g_free),
        .modules = g_ptr_array_new_with_free_func(g_free),
        .is_environment = string_set_new(),
    };
    return list_files(checkout, top, error) ? g_steal_pointer(&checkout) : nullptr;
}

void checkout_free(Checkout *checkout)
{
    g_free(checkout->top);
    g_free(checkout->here);
    g_free(checkout->cache);
    g_hash_table_unref(checkout->files);
    g_ptr_array_unref(checkout->nested);
    g_ptr_array_unref(checkout->unvouched);
    g_ptr_array_unref(checkout->modules);
    g_hash_table_unref(checkout->is_environment);
    g_free(checkout);
}

/* A link into the project must lead into the copy, and any other to where the original leads. */
static gboolean retarget_link(const Checkout *checkout, const char *path, const char *root,
                              GError **error)
{
    g_autofree char *link = g_build_filename(root, path, nullptr);
    g_autofree char *target = g_file_read_link(link, nullptr);
    if (!target)
        return TRUE;
    g_autofree char *original = g_build_filename(checkout->top, path, nullptr);
    g_autofree char *folder = g_path_get_dirname(original);
    g_autofree char *absolute = g_canonicalize_filename(target, folder);
    const char *own = checkout_own_path(checkout, absolute);
    g_autofree char *moved = own ? g_build_filename(root, own, nullptr) : g_strdup(absolute);
    g_autofree char *copy_folder = g_path_get_dirname(link);
    g_autofree char *as_it_is = g_canonicalize_filename(target, copy_folder);
    return g_str_equal(moved, as_it_is) ? TRUE : tree_link(moved, link, error);
}

gboolean checkout_copy_path(const Checkout *checkout, const char *path, const char *root,
                            GError **error)
{
    g_autofree char *from = g_build_filename(checkout->top, path, nullptr);
    g_autofree char *to = g_build_filename(root, path, nullptr);
    return tree_copy(from, to, error) && retarget_link(checkout, path, root, error);
}

/* Removes what an earlier run left in the copy. `repositories` are folders below its top. */
static gboolean keep_only(const char *root, GHashTable *files, const GPtrArray *repositories,
                          GError **error)
{
    g_autoptr(GHashTable) kept = string_set_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (gpointer file; g_hash_table_iter_next(&each, &file, nullptr);)
        g_hash_table_add(kept, g_strdup(file));
    g_hash_table_add(kept, g_strdup(".git"));
    FOR_EACH (const char, folder, repositories)
        g_hash_table_add(kept, g_build_filename(folder, ".git", nullptr));
    return tree_prune(root, kept, error);
}

static gboolean update_file(const Checkout *checkout, const char *file, const char *root,
                            GError **error)
{
    g_autofree char *from = g_build_filename(checkout->top, file, nullptr);
    g_autofree char *to = g_build_filename(root, file, nullptr);
    struct stat status;
    if (lstat(from, &status) != 0) {
        tree_remove(to); /* a sparse checkout leaves it out, and git_copy_state adds it */
        return TRUE;
    }
    return S_ISLNK(status.st_mode) ? checkout_copy_path(checkout, file, root, error)
                                   : tree_update(from, to, error);
}

GHashTable *checkout_copy_working_tree(const Checkout *checkout, const char *root, GError **error)
{
    if (!keep_only(root, checkout->files, checkout->nested, error))
        return nullptr;
    g_autoptr(GPtrArray) files = string_set_sorted(checkout->files);
    FOR_EACH (const char, file, files)
        if (!update_file(checkout, file, root, error))
            return nullptr;
    FOR_EACH (const char, folder, checkout->nested) {
        g_autofree char *from = g_build_filename(checkout->top, folder, nullptr);
        g_autofree char *to = g_build_filename(root, folder, nullptr);
        if (!git_copy_state(from, to, error))
            return nullptr;
    }
    return git_copy_state(checkout->top, root, error) ? g_hash_table_ref(checkout->files) : nullptr;
}

typedef struct {
    const Checkout *checkout;
    const char *root;
    GHashTable *files;
    GPtrArray *repositories; /* the folders of submodules, filled or not */
    GPtrArray *absent;
} CommitCopy;

static gboolean copy_commit(const CommitCopy *copy, const char *repository, const char *folder,
                            const char *commit, GError **error);

/* The submodule may have been moved since. Free it. */
static char *repository_with(const Checkout *checkout, const char *commit)
{
    FOR_EACH (const char, folder, checkout->nested) {
        g_autofree char *repository = g_build_filename(checkout->top, folder, nullptr);
        g_autofree char *found = git_find_commit(repository, commit, nullptr);
        if (found)
            return g_steal_pointer(&repository);
    }
    return nullptr;
}

static gboolean copy_submodule(const CommitCopy *copy, const char *folder, const char *commit,
                               GError **error)
{
    g_autofree char *repository = repository_with(copy->checkout, commit);
    if (repository)
        return copy_commit(copy, repository, folder, commit, error);
    g_autofree char *path = g_build_filename(copy->checkout->top, folder, nullptr);
    if (is_repository(path))
        return FAIL(error,
                    "the submodule %s lacks the base's commit, as a shallow one does. Fetch it: "
                    "git -C %s fetch origin %s",
                    folder, folder, commit);
    /* One that is not initialized leaves an empty folder, in both sides alike. */
    g_autoptr(GDir) listing = g_dir_open(path, 0, nullptr);
    if (!listing || g_dir_read_name(listing))
        g_ptr_array_add(copy->absent, g_strdup(folder));
    return TRUE;
}

/* A pull or a switch of branch leaves a submodule where it was. `name` is relative to
 * `repository`. */
static gboolean refuse_stale_submodule(const char *repository, const char *name,
                                       const char *base_commit, GError **error)
{
    g_autofree char *path = g_build_filename(repository, name, nullptr);
    if (!is_repository(path))
        return TRUE;
    g_autofree char *staged = g_strconcat(":0:", name, nullptr);
    g_autofree char *recorded =
        git_ask(repository, (const char *[]){"rev-parse", "--verify", staged, nullptr}, nullptr);
    g_autofree char *present = git_find_commit(path, "HEAD", nullptr);
    if (!recorded || g_str_equal(recorded, base_commit) || g_strcmp0(recorded, present) == 0)
        return TRUE;
    return FAIL(error,
                "the change moves the submodule %s to another commit than the one that is checked "
                "out there. Run git submodule update --recursive; or, to measure that one, git add "
                "it",
                path);
}

static gboolean copy_commit(const CommitCopy *copy, const char *repository, const char *folder,
                            const char *commit, GError **error)
{
    g_autofree char *to = g_build_filename(copy->root, folder, nullptr);
    if (!git_copy_commit(repository, commit, to, error))
        return FALSE;
    g_autoptr(GPtrArray) entries =
        git_list(to, (const char *[]){"ls-files", "--stage", "-z", nullptr}, error);
    if (!entries)
        return FALSE;
    FOR_EACH (const char, entry, entries) { /* "MODE HASH STAGE\tNAME" */
        const char *name = strchr(entry, '\t') + 1;
        g_autofree char *path = g_build_filename(folder, name, nullptr);
        if (g_str_has_prefix(entry, SUBMODULE_MODE)) {
            const char *hash = strchr(entry, ' ') + 1;
            g_ptr_array_add(copy->repositories, g_strdup(path));
            g_autofree char *wanted = g_strndup(hash, strcspn(hash, " "));
            if (!refuse_stale_submodule(repository, name, wanted, error) ||
                !copy_submodule(copy, path, wanted, error))
                return FALSE;
            continue;
        }
        if (g_str_has_prefix(entry, LINK_MODE) &&
            !retarget_link(copy->checkout, path, copy->root, error))
            return FALSE;
        if (!path_has_folder(path, "__pycache__")) /* the working tree's copy has none either */
            g_hash_table_add(copy->files, g_steal_pointer(&path));
    }
    return TRUE;
}

GHashTable *checkout_copy_commit(const Checkout *checkout, const char *commit, const char *root,
                                 GPtrArray *absent, GError **error)
{
    g_autoptr(GHashTable) files = string_set_new();
    g_autoptr(GPtrArray) repositories = g_ptr_array_new_with_free_func(g_free);
    CommitCopy copy = {
        .checkout = checkout,
        .root = root,
        .files = files,
        .repositories = repositories,
        .absent = absent,
    };
    if (!copy_commit(&copy, checkout->top, "", commit, error) ||
        !keep_only(root, files, repositories, error))
        return nullptr;
    return g_steal_pointer(&files);
}

GHashTable *checkout_possibly_edited(const Checkout *checkout, const char *commit, GError **error)
{
    g_autoptr(GPtrArray) differing = git_list_differing(checkout->top, commit, error);
    if (!differing)
        return nullptr;
    GHashTable *files = string_set_new();
    FOR_EACH (const char, file, differing)
        g_hash_table_add(files, g_strdup(file));
    FOR_EACH (const char, file, checkout->unvouched)
        g_hash_table_add(files, g_strdup(file));
    return files;
}
