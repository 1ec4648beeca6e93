#include "caches.h"

#include "../../paths.h"
#include "../cache.h"
#include "../tree.h"
#include "shared_caches.h"
#include "trial.h"

enum {
    MOST_TRIALS = 20
};

/* Whether the trial, having looked for the file or made none at all, made nothing like it. A name
 * that it never asked for may hold a hash of the home folder. */
static gboolean has_lost(const Footprint *trial, const char *path)
{
    const char *made = footprint_find_named(trial, path_name(path), USE_CREATED);
    if (made)
        return file_holds_more(path, made);
    g_autoptr(GPtrArray) created = footprint_paths(trial, USE_CREATED);
    FOR_EACH (const char, each, created)
        if (cache_holds_scratch(each) && g_file_test(each, G_FILE_TEST_IS_REGULAR))
            return footprint_find_named(trial, path_name(path), USE_MISSING) != NULL;
    return TRUE;
}

/* Whether the subjects made much more or less of it than each other, so that it follows their code.
 */
static gboolean follows_code(const GPtrArray *trials, const char *path)
{
    const char *first = NULL;
    FOR_EACH (const Observation, trial, trials) {
        const char *made = footprint_find_named(trial->footprint, path_name(path), USE_CREATED);
        if (first && made && (file_holds_more(first, made) || file_holds_more(made, first)))
            return TRUE;
        first = first ? first : made;
    }
    return FALSE;
}

/* What another command or the user has put there is input, and a start without it is not the usual
 * one. `trials` has a run for each subject. */
static gboolean hold_input(const GPtrArray *caches, const GPtrArray *subjects,
                           const GPtrArray *trials)
{
    const Subject *first = subjects->pdata[0];
    g_autoptr(GPtrArray) read = footprint_paths(first->seen->footprint, USE_READ);
    FOR_EACH (const char, path, read) {
        gboolean is_lost_to_all = path_under_any(path, caches) && !path_is_bytecode(path);
        FOR_EACH (const Observation, trial, trials)
            is_lost_to_all = is_lost_to_all && has_lost(trial->footprint, path);
        if (is_lost_to_all && !follows_code(trials, path))
            return TRUE;
    }
    return FALSE;
}

static gboolean renew_together(GPtrArray *subjects, const GPtrArray *caches, gboolean *renewed,
                               GError **error)
{
    g_autoptr(GPtrArray) working = g_ptr_array_new();
    g_autoptr(GPtrArray) launches = g_ptr_array_new_with_free_func((GDestroyNotify)launch_free);
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)observation_free);
    FOR_EACH (Subject, subject, subjects) {
        if (!subject_is_ok(subject))
            continue;
        g_ptr_array_add(working, subject);
        g_autoptr(Launch) launch = NULL;
        g_autoptr(Observation) trial = NULL;
        if (!trial_without(subject, caches, FALSE, &launch, &trial, error))
            return FALSE;
        if (!launch)
            return TRUE;
        g_ptr_array_add(launches, g_steal_pointer(&launch));
        g_ptr_array_add(trials, g_steal_pointer(&trial));
    }
    if (!working->len || hold_input(caches, working, trials))
        return TRUE;
    subjects_take_launches(working, launches);
    *renewed = TRUE;
    return TRUE;
}

gboolean caches_renew(GPtrArray *subjects, gboolean *renewed, GError **error)
{
    g_autoptr(GHashTable) shared = shared_caches(subjects);
    g_autoptr(GPtrArray) caches = string_set_sorted(shared);
    if (!renew_together(subjects, caches, renewed, error))
        return FALSE;
    if (*renewed || caches->len == 1)
        return TRUE;
    /* One of them may hold what the program cannot make for itself. */
    for (guint i = 0; i < MIN(caches->len, MOST_TRIALS); i++) {
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_ptr_array_add(one, caches->pdata[i]);
        if (!renew_together(subjects, one, renewed, error))
            return FALSE;
    }
    return TRUE;
}
