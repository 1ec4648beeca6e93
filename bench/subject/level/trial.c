#include "trial.h"

#include "../../paths.h"
#include "../cache.h"
#include "mirror.h"

enum {
    MOST_ATTEMPTS = 20
};

static gboolean is_harmless(Access access, const Footprint *so_far, const Footprint *usual)
{
    /* Python under -I caches bytecode whatever it is told, as it does for the user. */
    if (path_is_bytecode(access.path))
        return TRUE;
    if (cache_holds(access.path) || footprint_has_within(so_far, access.path, USE_CREATED))
        return TRUE;
    g_autofree char *temporary = path_resolved(g_get_tmp_dir());
    if ((access.use & USE_CREATED) && path_under(access.path, temporary))
        return TRUE;
    /* A log only grows. What every start writes afresh is a copy by now, or else lies where the
     * samples will write it again. */
    if (!(access.use & (USE_READ | USE_REPLACED)))
        return footprint_has(usual, access.path, USE_WRITTEN);
    return footprint_has(usual, access.path, USE_CREATED) ||
           (footprint_has(usual, access.path, USE_REPLACED) &&
            !footprint_has(usual, access.path, USE_READ));
}

gboolean trial_hides_beside(const Trial *trial, const char *path)
{
    if (!trial->hidden || path_is_bytecode(path))
        return FALSE;
    if (g_hash_table_contains(trial->hidden, path))
        return TRUE;
    g_autofree char *folder = g_path_get_dirname(path), *temporary = path_resolved(g_get_tmp_dir());
    if (g_str_equal(folder, temporary) || footprint_has(trial->usual, path, USE_WRITTEN))
        return FALSE;
    g_autoptr(GPtrArray) hidden = string_set_sorted(trial->hidden);
    FOR_EACH (const char, each, hidden)
        if (g_strcmp0(path_under(each, folder), path_name(each)) == 0)
            return TRUE;
    return FALSE;
}

static gboolean may_write(Access access, const Footprint *so_far, const void *data)
{
    const Trial *trial = data;
    if (!trial_hides_beside(trial, access.path) && is_harmless(access, so_far, trial->usual))
        return TRUE;
    g_string_assign(trial->forbidden, access.path);
    return FALSE;
}

/* Without its settings, a program may turn to another server than the user's. */
static gboolean may_reach(Access access, const Footprint *so_far, const void *data)
{
    const Trial *trial = data;
    return !trial->is_offline || access.use == USE_CLAIMED ||
           footprint_has(trial->usual, access.path, access.use);
}

Observation *trial_run(Trial *trial, const Launch *launch, GError **error)
{
    g_string_truncate(trial->forbidden, 0);
    Guard guard = {
        .may_write = may_write,
        .may_reach = may_reach,
        .data = trial,
        .hidden = trial->hidden,
    };
    return observe_guarded(launch, BYTECODE_NEVER, guard, error);
}

/* What a start makes from a file that is missing, such as a backup, must not replace the user's. */
static GPtrArray *rewritten_files(const Footprint *usual, GHashTable *hidden)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) written = footprint_paths(usual, USE_REPLACED | USE_CREATED);
    FOR_EACH (const char, path, written) {
        gboolean is_hidden = hidden && g_hash_table_contains(hidden, path);
        if (!is_hidden && !path_is_bytecode(path) && !cache_holds(path) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(files, g_strdup(path));
    }
    return files;
}

/* The launch, without the caches and with its own copy of each of `copied`. */
static Launch *launch_without(const Launch *usual, const GPtrArray *caches, const GPtrArray *copied,
                              gboolean *isolated, GError **error)
{
    g_autoptr(Launch) launch = mirror_clone(usual, error);
    if (!launch)
        return nullptr;
    FOR_EACH (const char, cache, caches)
        if (!mirror_file(launch, cache, MIRROR_WITHOUT_FILE, isolated, error))
            return nullptr;
    FOR_EACH (const char, path, copied)
        if (!mirror_file(launch, path, MIRROR_WITH_COPY, &(gboolean){FALSE}, error))
            return nullptr;
    return g_steal_pointer(&launch);
}

Launch *trial_launch(const Trial *trial, const Launch *usual, GError **error)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GPtrArray) rewritten = rewritten_files(trial->usual, trial->hidden);
    return launch_without(usual, none, rewritten, &(gboolean){FALSE}, error);
}

gboolean trial_without(const Subject *subject, const GPtrArray *paths, gboolean is_offline,
                       Launch **launch, Observation **seen, GError **error)
{
    g_autoptr(GPtrArray) copied = rewritten_files(subject->seen->footprint, nullptr);
    for (guint i = copied->len; i-- > 0;)
        if (path_under_any(copied->pdata[i], paths))
            g_ptr_array_remove_index(copied, i);
    g_autoptr(GString) forbidden = g_string_new(nullptr);
    Trial trial = {
        .usual = subject->seen->footprint, .is_offline = is_offline, .forbidden = forbidden};
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        gboolean isolated = FALSE;
        g_autoptr(Launch) tried = launch_without(subject->launch, paths, copied, &isolated, error);
        if (!tried || !isolated)
            return tried != nullptr;
        g_autoptr(Observation) run = trial_run(&trial, tried, error);
        if (!run)
            return FALSE;
        if (!forbidden->len) {
            if (run->failure)
                return TRUE;
            if (seen)
                *seen = g_steal_pointer(&run);
            *launch = g_steal_pointer(&tried);
            return mirror_restore(*launch, copied, error);
        }
        if (g_ptr_array_find_with_equal_func(copied, forbidden->str, g_str_equal, nullptr))
            break;
        g_ptr_array_add(copied, g_strdup(forbidden->str));
    }
    return FAIL(error,
                "the commands share %s, which could hide a change, and to make it anew they would "
                "write %s. Remove that cache, or give each command its own",
                (const char *)paths->pdata[0], forbidden->str);
}
