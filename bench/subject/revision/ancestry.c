#include "ancestry.h"

#include "../../paths.h"
#include "git.h"

/* For each commit on some way from `good` to `bad`, a GStrv of itself and its parents. */
static GHashTable *commits_between(const char *top, const char *good, const char *bad,
                                   GError **error)
{
    g_autofree char *range = g_strconcat(good, "..", bad, nullptr);
    g_autofree char *listing = git_ask(
        top, (const char *[]){"rev-list", "--ancestry-path", "--parents", range, "--", nullptr},
        error);
    if (!listing)
        return nullptr;
    GHashTable *commits =
        g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)g_strfreev);
    for (char *rest = listing, *line; (line = strsep(&rest, "\n")) && *line;) {
        GStrv hashes = g_strsplit(line, " ", -1);
        g_hash_table_insert(commits, hashes[0], hashes);
    }
    return commits;
}

GPtrArray *ancestry_path(const char *top, const char *good, const char *bad, GError **error)
{
    g_autoptr(GHashTable) between = commits_between(top, good, bad, error);
    if (!between)
        return nullptr;
    if (!g_hash_table_contains(between, bad)) {
        (void)FAIL(error,
                   "%.*s is not an ancestor of %.*s. Name the older commit first; in a shallow "
                   "clone, run git fetch --unshallow",
                   SHORT_HASH, good, SHORT_HASH, bad);
        return nullptr;
    }
    g_autoptr(GPtrArray) backwards = g_ptr_array_new();
    for (char **hashes = g_hash_table_lookup(between, bad); hashes;) {
        g_ptr_array_add(backwards, hashes[0]);
        char **parent = hashes + 1;
        while (*parent && !g_str_equal(*parent, good) && !g_hash_table_contains(between, *parent))
            parent++;
        hashes = *parent ? g_hash_table_lookup(between, *parent) : nullptr;
    }
    GPtrArray *path = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(path, g_strdup(good));
    for (guint i = backwards->len; i-- > 0;)
        g_ptr_array_add(path, g_strdup(backwards->pdata[i]));
    return path;
}

GPtrArray *ancestry_branches(const char *top, const char *merge, const char *before)
{
    GPtrArray *branches = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autofree char *all = g_strconcat(merge, "^@", nullptr);
    g_autofree char *parents = git_ask(top, (const char *[]){"rev-parse", all, nullptr}, nullptr);
    for (char *rest = parents, *parent; (parent = strsep(&rest, "\n")) && *parent;) {
        if (g_str_equal(parent, before))
            continue;
        g_autofree char *fork =
            git_ask(top, (const char *[]){"merge-base", before, parent, nullptr}, nullptr);
        GPtrArray *branch = fork ? ancestry_path(top, fork, parent, nullptr) : nullptr;
        if (branch)
            g_ptr_array_add(branches, branch);
    }
    return branches;
}

static char *pattern_of(const char *ending)
{
    return g_strconcat(":(top,glob)**/", ending, nullptr);
}

GHashTable *ancestry_touching(const char *top, const char *good, const char *bad,
                              const char *ending)
{
    GHashTable *commits = string_set_new();
    g_autofree char *range = g_strconcat(good, "..", bad, nullptr), *pattern = pattern_of(ending);
    const char *question[] = {"rev-list", "--first-parent", range, "--", pattern, nullptr};
    g_autofree char *listing = git_ask(top, question, nullptr);
    for (char *rest = listing, *line; (line = strsep(&rest, "\n")) && *line;)
        g_hash_table_add(commits, g_strdup(line));
    return commits;
}

GHashTable *ancestry_writing(const char *top, const char *good, const char *bad, const char *ending,
                             guint line)
{
    GHashTable *commits = string_set_new();
    g_autofree char *range = g_strconcat(good, "..", bad, nullptr), *pattern = pattern_of(ending);
    g_autofree char *lines = g_strdup_printf("-L%u,%u", line, line);
    const char *changed[] = {"diff-tree", "-r", "-z",    "--name-only", good,
                             bad,         "--", pattern, nullptr};
    g_autoptr(GPtrArray) files = line ? git_list(top, changed, nullptr) : nullptr;
    for (guint i = 0; files && i < files->len; i++) {
        const char *question[] = {
            "blame", "--first-parent", "--porcelain", "--no-textconv", lines, range,
            "--",    files->pdata[i],  nullptr};
        g_autofree char *answer = git_ask(top, question, nullptr);
        if (answer && !g_str_has_prefix(answer, good))
            g_hash_table_add(commits, g_strndup(answer, strcspn(answer, " ")));
    }
    return commits;
}

char *ancestry_subject(const char *top, const char *commit)
{
    const char *question[] = {"rev-list", "-1",   "--no-commit-header", "--format=%s", commit,
                              "--",       nullptr};
    return git_ask(top, question, nullptr);
}
