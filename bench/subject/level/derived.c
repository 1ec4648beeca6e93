#include "derived.h"

#include "../../paths.h"
#include "shared_caches.h"
#include "trial.h"

#include <unistd.h>

enum {
    /* Each file that the program cannot do without takes a few. */
    MOST_TRIALS = 40
};

static gboolean is_the_systems(const char *path)
{
    static const char *const folders[] = {"/etc", "/usr", "/nix"};
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++)
        if (path_under(path, folders[i]))
            return TRUE;
    g_autofree char *folder = g_strdup(path);
    for (char *slash; (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        if (path_is_environment(folder))
            return TRUE;
    }
    return FALSE;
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

static gboolean is_code(const Subject *subject, const char *path)
{
    return g_str_has_suffix(path, ".py") || path_is_library(path) ||
           footprint_has(subject->seen->footprint, path, USE_EXECUTED);
}

/* The paths belong to the subject. Unref it. */
static GPtrArray *candidates_of(const GPtrArray *subjects, const Subject *subject)
{
    GPtrArray *candidates = g_ptr_array_new();
    g_autoptr(GPtrArray) read = footprint_paths(subject->seen->footprint, USE_READ);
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

/* If the program works without all of these and writes nothing new, it makes none of them. */
static gboolean search_among(Search *search, char **paths, guint count, GError **error)
{
    if (!count || search->trials == MOST_TRIALS)
        return TRUE;
    search->trials++;
    g_autoptr(GHashTable) hidden = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++)
        g_hash_table_add(hidden, paths[i]);
    g_autoptr(GString) forbidden = g_string_new(NULL);
    Trial trial = {
        .usual = search->subject->seen->footprint,
        .hidden = hidden,
        .is_offline = TRUE,
        .forbidden = forbidden,
    };
    g_autoptr(Observation) seen = trial_run(&trial, search->subject->launch, error);
    if (!seen || !seen->failure)
        return seen != NULL;
    if (count == 1) {
        if (forbidden->len && trial_hides_beside(&trial, forbidden->str))
            g_ptr_array_add(search->found, g_strdup(paths[0]));
        return TRUE;
    }
    guint half = count / 2;
    return search_among(search, paths, half, error) &&
           search_among(search, paths + half, count - half, error);
}

GPtrArray *derived_files(const GPtrArray *subjects, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    /* Where only the base can make a file, the new side lives on the user's as it always would. */
    const Subject *last = subjects->pdata[subjects->len - 1];
    if (!subject_is_ok(last))
        return g_steal_pointer(&found);
    g_autoptr(GPtrArray) candidates = candidates_of(subjects, last);
    Search search = {.subject = last, .found = found};
    if (!search_among(&search, (char **)candidates->pdata, candidates->len, error))
        return NULL;
    return g_steal_pointer(&found);
}
