#include "caches.h"

#include "../../paths.h"
#include "shared_caches.h"
#include "trial.h"

enum {
    MOST_TRIALS = 20
};

static gboolean renew_together(GPtrArray *subjects, const GPtrArray *caches, gboolean *renewed,
                               GError **error)
{
    g_autoptr(GPtrArray) working = g_ptr_array_new();
    g_autoptr(GPtrArray) launches = g_ptr_array_new_with_free_func((GDestroyNotify)launch_free);
    FOR_EACH (Subject, subject, subjects) {
        if (!subject_is_ok(subject))
            continue;
        g_ptr_array_add(working, subject);
        g_autoptr(Launch) launch = NULL;
        if (!trial_without(subject, caches, FALSE, &launch, NULL, error))
            return FALSE;
        if (!launch)
            return TRUE;
        g_ptr_array_add(launches, g_steal_pointer(&launch));
    }
    subjects_take_launches(working, launches);
    if (working->len)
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
