#include "git.h"

#include "../../launcher/launcher.h"
#include "../../parallel.h"
#include "../../paths.h"
#include "../cache.h"
#include "../tree.h"

/* A split index would be written into the repository, and a sparse one would leave files out. */
static const char *const plain_settings[] = {
    "-c", "core.splitIndex=false",    "-c",    "core.sparseCheckout=false",
    "-c", "core.hooksPath=/dev/null", "-c",    "core.fsmonitor=false",
    "-c", "core.ignoreStat=false",    nullptr,
};

void git_forget_hook_variables(Launch *launch)
{
    static GStrv names;
    if (!names) {
        g_autoptr(Launch) ask =
            launch_new((const char *[]){"git", "rev-parse", "--local-env-vars", nullptr});
        g_autoptr(GString) listed = launch_for_output(ask, STREAMS_CAPTURE, nullptr);
        names = g_strsplit(listed ? g_strchomp(listed->str) : "", "\n", -1);
    }
    for (char **name = names; *name; name++)
        if (!g_str_has_prefix(*name, "GIT_CONFIG"))
            launch_set_unrecorded(launch, *name, nullptr);
}

static Launch *git_launch(const char *folder, const char *const *arguments)
{
    Launch *launch = launch_new((const char *[]){"git", nullptr});
    launch_splice(launch, 1, 0, arguments);
    launch_splice(launch, 1, 0, plain_settings);
    launch_set_directory(launch, folder);
    launch_set(launch, "GIT_OPTIONAL_LOCKS", "0");
    git_forget_hook_variables(launch);
    return launch;
}

static GString *git_output(const char *folder, const char *const *arguments, GError **error)
{
    g_autoptr(Launch) launch = git_launch(folder, arguments);
    return launch_for_output(launch, STREAMS_CAPTURE, error);
}

static gboolean succeeds(Launch *launch, GError **error)
{
    g_autoptr(GString) output = launch_for_output(launch, STREAMS_CAPTURE, error);
    return output != nullptr;
}

char *git_ask(const char *folder, const char *const *arguments, GError **error)
{
    GString *output = git_output(folder, arguments, error);
    if (!output)
        return nullptr;
    if (g_str_has_suffix(output->str, "\n"))
        g_string_truncate(output, output->len - 1);
    return g_string_free(output, FALSE);
}

static GPtrArray *list_from(Launch *launch, GError **error)
{
    g_autoptr(GString) output = launch_for_output(launch, STREAMS_CAPTURE, error);
    if (!output)
        return nullptr;
    GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
    for (gsize at = 0; at < output->len; at += strlen(output->str + at) + 1)
        g_ptr_array_add(items, g_strdup(output->str + at));
    return items;
}

GPtrArray *git_list(const char *folder, const char *const *arguments, GError **error)
{
    g_autoptr(Launch) launch = git_launch(folder, arguments);
    return list_from(launch, error);
}

/* git diff rewrites the index whatever GIT_OPTIONAL_LOCKS says, and so gets a copy. */
GPtrArray *git_list_differing(const char *top, const char *commit, GError **error)
{
    const char *diff[] = {"diff",          "-z",   "--name-only", "--no-renames",
                          "--no-ext-diff", commit, "--",          nullptr};
    g_autofree char *named =
        git_ask(top, (const char *[]){"rev-parse", "--git-path", "index", nullptr}, error);
    g_autofree char *scratch = named ? cache_scratch("git", error) : nullptr;
    if (!scratch)
        return nullptr;
    g_autofree char *whole = g_canonicalize_filename(named, top), *index = path_resolved(whole);
    g_autofree char *copy = g_build_filename(scratch, "index", nullptr);
    if (g_file_test(index, G_FILE_TEST_EXISTS) && !tree_copy(index, copy, error))
        return nullptr;
    g_autoptr(Launch) launch = git_launch(top, diff);
    launch_set(launch, "GIT_INDEX_FILE", copy);
    return list_from(launch, error);
}

char *git_find_top(GError **error)
{
    g_autofree char *git = g_find_program_in_path("git"), *here = g_get_current_dir();
    if (!git) {
        (void)FAIL(error, "comparing revisions needs git: install it");
        return nullptr;
    }
    char *top = git_ask(here, (const char *[]){"rev-parse", "--show-toplevel", nullptr}, error);
    if (!top)
        g_prefix_error(error, "revisions can be compared only inside a git working tree: ");
    return top;
}

char *git_find_commit(const char *top, const char *revision, GError **error)
{
    g_autofree char *peeled = g_strconcat(revision, "^{commit}", nullptr);
    const char *question[] = {"rev-parse", "--verify", "--end-of-options", peeled, nullptr};
    char *commit = git_ask(top, question, nullptr);
    if (!commit)
        (void)FAIL(error, "git has no revision %s here; in a shallow clone, fetch it first",
                   revision);
    return commit;
}

static gboolean write_part(const char *copy, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(copy, ".git", name, nullptr);
    g_autofree char *line = g_strconcat(text, *text ? "\n" : "", nullptr);
    return tree_write(path, line, -1, error);
}

static gboolean copy_part(const char *store, const char *name, const char *copy, GError **error)
{
    g_autofree char *path = g_build_filename(store, name, nullptr), *text = file_text(path);
    return *text ? write_part(copy, name, g_strchomp(text), error) : TRUE;
}

static char *configuration(const char *store, const char *commit)
{
    g_autoptr(GString) quoted = g_string_new(store);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    enum {
        SHA256_DIGITS = 64
    };
    return g_strdup_printf("[include]\npath = \"%s/config\"\n"
                           "[extensions]\nobjectFormat = %s\n"
                           "[core]\nrepositoryFormatVersion = 1\nbare = false\n"
                           "sparseCheckout = false\nfsmonitor = false\nhooksPath = /dev/null",
                           quoted->str, strlen(commit) == SHA256_DIGITS ? "sha256" : "sha1");
}

/* Both sides are on a branch of the user's name for it, each at its own commit. */
static gboolean write_head(const char *top, const char *commit, const char *copy, GError **error)
{
    g_autofree char *branch =
        git_ask(top, (const char *[]){"symbolic-ref", "HEAD", nullptr}, nullptr);
    if (!branch)
        return write_part(copy, "HEAD", commit, error);
    g_autofree char *pointer = g_strconcat("ref: ", branch, nullptr);
    return write_part(copy, "HEAD", pointer, error) && write_part(copy, branch, commit, error);
}

/* Of an earlier run's repository, the index tells which files are still right. */
static gboolean keep_index_alone(const char *copy, GError **error)
{
    g_autofree char *store = g_build_filename(copy, ".git", nullptr);
    if (path_passes_link(store) || g_file_test(store, G_FILE_TEST_IS_SYMLINK))
        return FAIL(error, "cannot make %s: it leads through a link", store);
    g_autoptr(GHashTable) kept = string_set_new();
    g_hash_table_add(kept, g_strdup("index"));
    return tree_prune(store, kept, error);
}

/* The layout is that of gitrepository-layout(5). `git clone --shared` would copy all objects of a
 * shallow clone, and lose its remote branches and settings. */
static gboolean make_repository(const char *top, const char *commit, const char *copy,
                                GError **error)
{
    const char *list_refs[] = {"for-each-ref", "--format=%(objectname) %(refname)", nullptr};
    g_autofree char *common =
        git_ask(top, (const char *[]){"rev-parse", "--git-common-dir", nullptr}, error);
    g_autofree char *refs = common ? git_ask(top, list_refs, error) : nullptr;
    if (!refs)
        return FALSE;
    g_autofree char *store = g_canonicalize_filename(common, top);
    g_autofree char *objects = g_build_filename(store, "objects", nullptr);
    g_autofree char *settings = configuration(store, commit);
    if (!keep_index_alone(copy, error))
        return FALSE;
    g_autofree char *ref_folder = g_build_filename(copy, ".git", "refs", nullptr);
    g_mkdir_with_parents(ref_folder, 0777);
    return write_part(copy, "config", settings, error) &&
           write_part(copy, "objects/info/alternates", objects, error) &&
           write_part(copy, "packed-refs", refs, error) &&
           copy_part(store, "shallow", copy, error) &&
           copy_part(store, "info/exclude", copy, error) && write_head(top, commit, copy, error);
}

/* The user's repository does the checkout, since only it has the keys and stores of its filters. */
gboolean git_copy_commit(const char *top, const char *commit, const char *copy, GError **error)
{
    if (!make_repository(top, commit, copy, error))
        return FALSE;
    g_autofree char *index = g_build_filename(copy, ".git", "index", nullptr);
    g_autoptr(Launch) check_out =
        git_launch(top, (const char *[]){"read-tree", "--reset", "-u", "--no-recurse-submodules",
                                         commit, nullptr});
    /* The other side is being copied meanwhile. */
    g_autofree char *workers = g_strdup_printf("checkout.workers=%u", MAX(parallel_cpus() / 2, 1));
    launch_splice(check_out, 1, 0, (const char *[]){"-c", workers, nullptr});
    launch_set(check_out, "GIT_INDEX_FILE", index);
    launch_set(check_out, "GIT_WORK_TREE", copy);
    return succeeds(check_out, error);
}

/* The base has every file, so a sparse checkout's copy must have them too. */
static gboolean fill_in_sparse_files(const char *top, const char *copy, const char *listing,
                                     GError **error)
{
    g_autoptr(GPtrArray) lines = git_list(top, (const char *[]){"ls-files", "-zt", nullptr}, error);
    if (!lines)
        return FALSE;
    g_autoptr(GString) names = g_string_new(nullptr);
    FOR_EACH (const char, line, lines) { /* "TAG NAME" */
        const char *name = line + strlen("S ");
        g_autofree char *path = *line == 'S' ? g_build_filename(copy, name, nullptr) : nullptr;
        if (path && !g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
            g_string_append_len(names, name, (gssize)strlen(name) + 1);
    }
    if (!names->len)
        return TRUE;
    g_autoptr(Launch) fill =
        git_launch(copy, (const char *[]){"checkout-index", "-z", "--stdin", nullptr});
    fill->conditions.input = listing;
    return tree_write(listing, names->str, (gssize)names->len, error) && succeeds(fill, error);
}

gboolean git_copy_state(const char *top, const char *copy, GError **error)
{
    g_autofree char *commit = git_find_commit(top, "HEAD", nullptr);
    if (!commit) { /* a repository with no commit has nothing to tell */
        g_autofree char *earlier = g_build_filename(copy, ".git", nullptr);
        tree_remove(earlier);
        return TRUE;
    }
    g_autofree char *listing = g_build_filename(copy, ".git", "listing", nullptr);
    g_autofree char *index = g_build_filename(copy, ".git", "index", nullptr);
    g_autoptr(GString) entries =
        git_output(top, (const char *[]){"ls-files", "--stage", "-z", nullptr}, error);
    if (!entries || !make_repository(top, commit, copy, error) ||
        !tree_write(listing, entries->str, (gssize)entries->len, error))
        return FALSE;
    tree_remove(index);
    g_autoptr(Launch) fill =
        git_launch(copy, (const char *[]){"update-index", "-z", "--index-info", nullptr});
    fill->conditions.input = listing;
    return succeeds(fill, error) && fill_in_sparse_files(top, copy, listing, error);
}

void git_refresh_index(const char *copy)
{
    g_free(git_ask(copy, (const char *[]){"update-index", "-q", "--unmerged", "--refresh", nullptr},
                   nullptr));
}
