#include "caches.h"

#include "../../paths.h"
#include "../tree.h"
#include "mirror.h"
#include "shared_caches.h"
#include "trial.h"

enum {
    MOST_TRIALS = 20
};

/* What the subjects made of a file that they lacked. */
typedef enum {
    MADE_BY_NONE,
    MADE_ALIKE,
    MADE_OF_ONE_SIZE, /* as if only a time or a path inside set them apart */
    MADE_OTHERWISE,
} Making;

static Making compare_made(const char *one, const char *other)
{
    if (!one || !other)
        return one || other ? MADE_OTHERWISE : MADE_BY_NONE;
    if (files_are_equal(one, other))
        return MADE_ALIKE;
    return file_holds_more(one, other) || file_holds_more(other, one) ? MADE_OTHERWISE
                                                                      : MADE_OF_ONE_SIZE;
}

static const char *made_in(const Observation *trial, const char *path)
{
    return footprint_find_named(trial->footprint, path_name(path), USE_CREATED);
}

/* What another command or the user has put there, and what the change has no say in. A start
 * without it would not be the usual one. `trials` has a run for each subject. */
static gboolean is_input(const GPtrArray *trials, const char *path)
{
    const char *first = made_in(trials->pdata[0], path);
    Making making = MADE_BY_NONE;
    FOR_EACH (const Observation, trial, trials) {
        Making beside_first = compare_made(first, made_in(trial, path));
        making = MAX(making, beside_first);
    }
    return making == MADE_OF_ONE_SIZE ? file_holds_more(path, first) : making != MADE_OTHERWISE;
}

/* Sorts the files that the subjects read in the caches. Returns the input, whose paths belong to
 * them, and sets `has_more` if there is any other. Unref it. */
static GPtrArray *input_in(const GPtrArray *caches, const GPtrArray *subjects,
                           const GPtrArray *trials, gboolean *has_more)
{
    GPtrArray *input = g_ptr_array_new();
    FOR_EACH (const Subject, subject, subjects) {
        g_autoptr(GPtrArray) read = footprint_paths(subject->seen->footprint, USE_READ);
        FOR_EACH (char, path, read) {
            if (!path_under_any(path, caches) || is_bytecode_of_a_module(path))
                continue;
            if (is_input(trials, path))
                g_ptr_array_add(input, path);
            else
                *has_more = TRUE;
        }
    }
    return input;
}

/* Sets `work_without` unless a subject fails for want of them. */
static gboolean renew_together(GPtrArray *subjects, const GPtrArray *caches, gboolean *work_without,
                               gboolean *renewed, GError **error)
{
    g_autoptr(GPtrArray) working = g_ptr_array_new();
    g_autoptr(GPtrArray) launches = g_ptr_array_new_with_free_func((GDestroyNotify)launch_free);
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)observation_free);
    FOR_EACH (Subject, subject, subjects) {
        if (!subject_is_ok(subject))
            continue;
        g_ptr_array_add(working, subject);
        g_autoptr(Launch) launch = nullptr;
        g_autoptr(Observation) trial = nullptr;
        if (!trial_without(subject, caches, FALSE, &launch, &trial, error))
            return FALSE;
        if (!launch)
            return TRUE;
        g_ptr_array_add(launches, g_steal_pointer(&launch));
        g_ptr_array_add(trials, g_steal_pointer(&trial));
    }
    *work_without = TRUE;
    gboolean follows_code = FALSE;
    g_autoptr(GPtrArray) input = input_in(caches, working, trials, &follows_code);
    if (!follows_code)
        return TRUE;
    FOR_EACH (const Launch, launch, launches)
        if (!mirror_restore(launch, input, error))
            return FALSE;
    subjects_take_launches(working, launches);
    *renewed = TRUE;
    return TRUE;
}

gboolean caches_renew(GPtrArray *subjects, gboolean *renewed, GError **error)
{
    g_autoptr(GHashTable) shared = shared_caches(subjects);
    g_autoptr(GPtrArray) caches = string_set_sorted(shared);
    gboolean work_without = FALSE;
    if (!renew_together(subjects, caches, &work_without, renewed, error))
        return FALSE;
    if (work_without || caches->len == 1)
        return TRUE;
    /* One of them may hold what the program cannot make for itself. */
    for (guint i = 0; i < MIN(caches->len, MOST_TRIALS); i++) {
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_ptr_array_add(one, caches->pdata[i]);
        if (!renew_together(subjects, one, &work_without, renewed, error))
            return FALSE;
    }
    return TRUE;
}
