#include "caches.h"

#include "../../paths.h"
#include "../cache.h"
#include "mirror.h"
#include "shared_caches.h"

enum {
    MOST_TRIALS = 20
};

typedef struct {
    const Footprint *usual;
    GString *forbidden; /* the path at which the program was stopped */
} Trial;

static gboolean is_harmless(Access access, const Footprint *so_far, const Footprint *usual)
{
    /* Python under -I caches bytecode whatever it is told, as it does for the user. */
    if (path_is_bytecode(access.path))
        return TRUE;
    if (cache_holds_scratch(access.path) || footprint_has_within(so_far, access.path, USE_CREATED))
        return TRUE;
    g_autofree char *temporary = path_resolved(g_get_tmp_dir());
    if ((access.use & USE_CREATED) && path_under(access.path, temporary))
        return TRUE;
    /* A log only grows, and what every start writes afresh holds nothing to lose. */
    if (!(access.use & (USE_READ | USE_REPLACED)))
        return footprint_has(usual, access.path, USE_WRITTEN);
    return footprint_has(usual, access.path, USE_CREATED) ||
           (footprint_has(usual, access.path, USE_REPLACED) &&
            !footprint_has(usual, access.path, USE_READ));
}

/* Finding no cache, a program may take this for its first start, and reset what else it keeps. */
static gboolean may_write(Access access, const Footprint *so_far, const void *data)
{
    const Trial *trial = data;
    if (is_harmless(access, so_far, trial->usual))
        return TRUE;
    g_string_assign(trial->forbidden, access.path);
    return FALSE;
}

/* The subject's launch, without the caches and with its own copy of each of `copied`. */
static Launch *launch_without(const Subject *subject, const GPtrArray *caches,
                              const GPtrArray *copied, gboolean *isolated, GError **error)
{
    g_autoptr(Launch) launch = launch_copy(subject->launch);
    FOR_EACH (const char, cache, caches)
        if (!mirror_file(launch, cache, MIRROR_WITHOUT_FILE, isolated, error))
            return NULL;
    FOR_EACH (const char, path, copied)
        if (!mirror_file(launch, path, MIRROR_WITH_COPY, isolated, error))
            return NULL;
    return g_steal_pointer(&launch);
}

/* Adds to `launches` the subject's own without those caches, if it works so. Where the program is
 * stopped at a write, it is tried again with a copy of that file. */
static gboolean try_without(const Subject *subject, const GPtrArray *caches, GPtrArray *launches,
                            GError **error)
{
    g_autoptr(GPtrArray) copied = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) forbidden = g_string_new(NULL);
    Trial trial = {.usual = subject->seen->footprint, .forbidden = forbidden};
    while (copied->len < MOST_TRIALS) {
        gboolean isolated = FALSE;
        g_autoptr(Launch) launch = launch_without(subject, caches, copied, &isolated, error);
        if (!launch || !isolated)
            return launch != NULL;
        g_string_truncate(forbidden, 0);
        Guard guard = {.may_write = may_write, .data = &trial};
        g_autoptr(Observation) seen = observe_guarded(launch, BYTECODE_NEVER, guard, error);
        if (!seen)
            return FALSE;
        if (!forbidden->len) {
            if (seen->failure)
                return TRUE;
            g_ptr_array_add(launches, g_steal_pointer(&launch));
            return mirror_restore(launches->pdata[launches->len - 1], copied, error);
        }
        if (g_ptr_array_find_with_equal_func(copied, forbidden->str, g_str_equal, NULL))
            break;
        g_ptr_array_add(copied, g_strdup(forbidden->str));
    }
    return FAIL(error,
                "the commands share %s, which could hide a change, and to make it anew they would "
                "write %s. Remove that cache, or give each command its own",
                (const char *)caches->pdata[0], forbidden->str);
}

static gboolean renew_together(GPtrArray *subjects, const GPtrArray *caches, gboolean *renewed,
                               GError **error)
{
    g_autoptr(GPtrArray) working = g_ptr_array_new();
    g_autoptr(GPtrArray) launches = g_ptr_array_new_with_free_func((GDestroyNotify)launch_free);
    FOR_EACH (Subject, subject, subjects) {
        if (!subject_is_ok(subject))
            continue;
        g_ptr_array_add(working, subject);
        if (!try_without(subject, caches, launches, error))
            return FALSE;
        if (launches->len < working->len)
            return TRUE;
    }
    for (guint i = 0; i < working->len; i++) {
        Subject *subject = working->pdata[i];
        launch_free(subject->launch);
        subject->launch = g_steal_pointer(&launches->pdata[i]);
        *renewed = TRUE;
    }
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
