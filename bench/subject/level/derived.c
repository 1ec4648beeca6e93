#include "derived.h"

#include "../../paths.h"
#include "../tree.h"
#include "shared_caches.h"
#include "trial.h"

#include <unistd.h>

enum {
    /* Each file that the program cannot do without takes two. */
    MOST_TRIALS = 120
};

static void derived_free(gpointer data)
{
    Derived *derived = data;
    g_free(derived->path);
    g_free(derived->trigger);
    g_free(derived);
}

static gboolean is_the_systems(const char *path)
{
    static const char *const folders[] = {"/etc", "/usr", "/nix"};
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++)
        if (path_under(path, folders[i]))
            return TRUE;
    static const char *const parts[] = {"lib", "share", "ssl", "etc", nullptr};
    return path_in_environment(path, parts);
}

static gboolean is_named_by(const Launch *launch, const char *path)
{
    for (char **word = launch->arguments; *word; word++) {
        g_autofree char *whole = g_canonicalize_filename(*word, launch->directory);
        g_autofree char *real = path_resolved(whole);
        if (g_str_equal(real, path))
            return TRUE;
    }
    return g_strcmp0(launch->conditions.input, path) == 0;
}

/* A module in a dot-folder, such as ~/.tool/registry.py, may have been generated. */
static gboolean is_code(const Subject *subject, const char *path)
{
    if (g_str_has_suffix(path, ".py"))
        return !strstr(path, "/.");
    return footprint_has(subject->seen->footprint, path, USE_EXECUTED) || file_is_script(path) ||
           g_str_has_suffix(path, ".sh") || g_str_has_suffix(path, ".bash");
}

/* The paths belong to the subject. Unref it. */
static GPtrArray *candidates_of(const GPtrArray *subjects, const Subject *subject)
{
    GPtrArray *candidates = g_ptr_array_new();
    g_autoptr(GPtrArray) read = footprint_paths(subject->seen->footprint, USE_CONSULTED);
    FOR_EACH (char, path, read) {
        if (!may_be_shared_cache(subjects, subject, path) || is_code(subject, path))
            continue;
        if (path_has_folder(path, ".git") || is_the_systems(path) || access(path, W_OK) != 0)
            continue;
        if (!is_named_by(subject->launch, path))
            g_ptr_array_add(candidates, path);
    }
    return candidates;
}

typedef struct {
    const Subject *subject;
    guint trials;
    GPtrArray *found;
} Search;

/* Settings are often a link into a folder of dot-files, and then the link is what must go. */
static const char *name_in_program(const Search *search, const char *path)
{
    const char *alias = g_hash_table_lookup(search->subject->seen->footprint->aliases, path);
    return alias ? alias : path;
}

static void add_found(Search *search, const char *path, const char *trigger)
{
    Derived derived = {.path = g_strdup(path), .trigger = g_strdup(trigger)};
    g_ptr_array_add(search->found, g_memdup2(&derived, sizeof derived));
}

/* A program that fails without the file may make it only along with its folder. */
static void try_without_folder(Search *search, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(name_in_program(search, path));
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, folder);
    g_autoptr(Launch) launch = nullptr;
    g_autoptr(Observation) seen = nullptr;
    trial_without(search->subject, paths, TRUE, &launch, &seen, nullptr);
    if (seen && footprint_find_named(seen->footprint, path_name(path), USE_CREATED))
        add_found(search, path, folder);
}

/* As happens unhindered where its folder had to be mirrored. */
static gboolean wrote_any(const Footprint *footprint, char **paths, guint count)
{
    for (guint i = 0; i < count; i++)
        if (footprint_find_named(footprint, path_name(paths[i]), USE_WRITTEN))
            return TRUE;
    return FALSE;
}

/* If the program works without all of these and writes nothing new, it makes none of them. */
static gboolean search_among(Search *search, char **paths, guint count, GError **error)
{
    if (!count)
        return TRUE;
    if (search->trials++ == MOST_TRIALS)
        return FAIL(error,
                    "the commands share too many files that they cannot do without, such as %s, to "
                    "find out in %d trials whether one is a cache. Give each command a copy of "
                    "them, as with HOME=FOLDER before it; with --base, keep them in the checkout",
                    paths[0], MOST_TRIALS);
    g_autoptr(GHashTable) hidden = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++)
        g_hash_table_add(hidden, paths[i]);
    g_autoptr(GString) forbidden = g_string_new(nullptr);
    Trial trial = {
        .usual = search->subject->seen->footprint,
        .hidden = hidden,
        .is_offline = TRUE,
        .forbidden = forbidden,
    };
    g_autoptr(Launch) launch = trial_launch(&trial, search->subject->launch, error);
    g_autoptr(Observation) seen = launch ? trial_run(&trial, launch, error) : nullptr;
    if (!seen)
        return FALSE;
    gboolean makes_one = wrote_any(seen->footprint, paths, count) ||
                         (forbidden->len && trial_hides_beside(&trial, forbidden->str));
    if (!makes_one && !seen->failure)
        return TRUE;
    if (count == 1) {
        if (makes_one)
            add_found(search, paths[0], name_in_program(search, paths[0]));
        else
            try_without_folder(search, paths[0]);
        return TRUE;
    }
    guint half = count / 2;
    return search_among(search, paths, half, error) &&
           search_among(search, paths + half, count - half, error);
}

GPtrArray *derived_files(const GPtrArray *subjects, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(derived_free);
    /* Where only the base can make a file, the new side lives on the user's as it always would. */
    const Subject *last = subjects->pdata[subjects->len - 1];
    if (!subject_is_ok(last))
        return g_steal_pointer(&found);
    g_autoptr(GPtrArray) candidates = candidates_of(subjects, last);
    Search search = {.subject = last, .found = found};
    if (!search_among(&search, (char **)candidates->pdata, candidates->len, error))
        return nullptr;
    return g_steal_pointer(&found);
}
