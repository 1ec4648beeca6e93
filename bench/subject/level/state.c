#include "state.h"

#include "../../launcher/interrupt.h"
#include "../../paths.h"
#include "../cache.h"
#include "../tree.h"

#include <sys/stat.h>
#include <unistd.h>

/* A command cannot tell its own state from that of its double. */
static gboolean are_rivals(const Subject *one, const Subject *other)
{
    const Launch *left = one->launch, *right = other->launch;
    if (!subject_is_ok(one) || !subject_is_ok(other))
        return FALSE;
    return !g_strv_equal((const char **)left->arguments, (const char **)right->arguments) ||
           !g_strv_equal((const char **)left->recorded, (const char **)right->recorded) ||
           g_strcmp0(left->directory, right->directory) != 0;
}

/* What one subject wrote and a rival put to these uses. Bytecode is levelled on its own. */
static GHashTable *contested_files(const GPtrArray *subjects, const GPtrArray *footprints, Use uses)
{
    GHashTable *contested = string_set_new();
    for (guint writer = 0; writer < subjects->len; writer++) {
        g_autoptr(GPtrArray) written = footprint_paths(footprints->pdata[writer], USE_WRITTEN);
        FOR_EACH (const char, path, written) {
            if (path_is_bytecode(path) || g_file_test(path, G_FILE_TEST_IS_DIR))
                continue;
            for (guint reader = 0; reader < subjects->len; reader++)
                if (footprint_has(footprints->pdata[reader], path, uses) &&
                    are_rivals(subjects->pdata[writer], subjects->pdata[reader]))
                    g_hash_table_add(contested, g_strdup(path));
        }
    }
    return contested;
}

static const char *const folder_variables[] = {
    "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR",
    "HOME",           "TMPDIR",
};

/* The real path of the folder that the variable stands for, or NULL. Free it. */
static char *folder_of(const Launch *launch, const char *variable)
{
    const char *value = launch_get(launch, variable);
    if (!value && g_str_equal(variable, "TMPDIR"))
        value = "/tmp";
    return value && g_path_is_absolute(value) ? path_resolved(value) : NULL;
}

/* Turns a link to a folder into a folder of links. */
static gboolean unfold(const char *original, const char *mirror, GError **error)
{
    if (g_file_test(mirror, G_FILE_TEST_IS_SYMLINK))
        unlink(mirror);
    if (mkdir(mirror, 0700) != 0)
        return TRUE; /* it has been unfolded already */
    g_autoptr(GDir) listing = g_dir_open(original, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *target = g_build_filename(original, name, NULL);
        g_autofree char *link = g_build_filename(mirror, name, NULL);
        if (!tree_link(target, link, error))
            return FALSE;
    }
    return TRUE;
}

typedef struct {
    char *original; /* the user's own folder */
    char *copy;     /* the subject's */
} Mirror;

static void mirror_clear(Mirror *mirror)
{
    g_free(mirror->original);
    g_free(mirror->copy);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mirror, mirror_clear)

/* A mirror has a link to its original beside it, by which a later attempt finds that. */
static gboolean find_mirror(const Launch *launch, const char *variable, Mirror *mirror)
{
    g_autofree char *folder = folder_of(launch, variable);
    if (folder && cache_holds_scratch(folder)) {
        g_autofree char *link = g_canonicalize_filename("../original", folder);
        *mirror = (Mirror){.original = path_resolved(link), .copy = g_steal_pointer(&folder)};
    } else {
        *mirror = (Mirror){.original = g_steal_pointer(&folder)};
    }
    return mirror->original != NULL;
}

static gboolean make_mirror(Launch *launch, const char *variable, Mirror *mirror, GError **error)
{
    g_autofree char *scratch = cache_scratch("state", error);
    if (!scratch)
        return FALSE;
    g_autofree char *link = g_build_filename(scratch, "original", NULL);
    mirror->copy = g_build_filename(scratch, "mirror", NULL);
    launch_set(launch, variable, mirror->copy);
    return tree_link(mirror->original, link, error) &&
           unfold(mirror->original, mirror->copy, error);
}

/* A file that a subject made is left out, so that each has to make its own. */
static gboolean make_private(const Mirror *mirror, const char *file, gboolean was_made,
                             GError **error)
{
    for (const char *slash = file; (slash = strchr(slash, '/')); slash++) {
        g_autofree char *folder = g_strndup(file, slash - file);
        g_autofree char *original = g_build_filename(mirror->original, folder, NULL);
        g_autofree char *copy = g_build_filename(mirror->copy, folder, NULL);
        if (!unfold(original, copy, error))
            return FALSE;
    }
    g_autofree char *original = g_build_filename(mirror->original, file, NULL);
    g_autofree char *copy = g_build_filename(mirror->copy, file, NULL);
    if (!g_file_test(copy, G_FILE_TEST_IS_SYMLINK))
        return TRUE;
    unlink(copy);
    if (was_made || !g_file_test(original, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    return tree_copy(original, copy, error);
}

/* What lies in the working folder is reached by a relative path, which no variable changes. */
static gboolean is_in_working_folder(const Launch *launch, const char *folder, const char *path)
{
    g_autofree char *here = path_resolved(launch->directory ? launch->directory : ".");
    const char *below = path_under(here, folder);
    return below && *below && path_under(path, here);
}

static gboolean isolate_file(Launch *launch, const char *path, gboolean was_made,
                             gboolean *isolated, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(folder_variables); i++) {
        g_auto(Mirror) mirror = {0};
        if (!find_mirror(launch, folder_variables[i], &mirror))
            continue;
        const char *file = path_under(path, mirror.original);
        if (!file || is_in_working_folder(launch, mirror.original, path))
            continue;
        if (!mirror.copy && !make_mirror(launch, folder_variables[i], &mirror, error))
            return FALSE;
        if (!make_private(&mirror, file, was_made, error))
            return FALSE;
        *isolated = TRUE;
    }
    return TRUE;
}

gboolean state_isolate(GPtrArray *subjects, gboolean *isolated, GError **error)
{
    g_autoptr(GPtrArray) histories = g_ptr_array_new();
    FOR_EACH (const Subject, subject, subjects)
        g_ptr_array_add(histories, subject->history);
    g_autoptr(GHashTable) contested = contested_files(subjects, histories, USE_CONSULTED);
    g_autoptr(GPtrArray) paths = string_set_sorted(contested);
    FOR_EACH (const char, path, paths) {
        gboolean was_made = FALSE;
        FOR_EACH (const Footprint, history, histories)
            was_made = was_made || footprint_has(history, path, USE_CREATED);
        FOR_EACH (Subject, subject, subjects)
            if (!isolate_file(subject->launch, path, was_made, isolated, error))
                return FALSE;
    }
    return TRUE;
}

/* Runs the subject, and returns a checksum of what each file then holds. Unref it. */
static GPtrArray *contents_after(Subject *subject, const GPtrArray *paths, GError **error)
{
    g_autoptr(Launcher) launcher = launcher_new(STREAMS_QUIET, error);
    if (!launcher)
        return NULL;
    launcher_run(launcher, subject->launch, &(LaunchReply){0}, NULL);
    GPtrArray *sums = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const char, path, paths) {
        g_autoptr(GBytes) content = file_bytes(path);
        g_ptr_array_add(sums,
                        content ? g_compute_checksum_for_bytes(G_CHECKSUM_MD5, content) : NULL);
    }
    return sums;
}

gboolean state_check(GPtrArray *subjects, GError **error)
{
    g_autoptr(Footprint) none = footprint_new();
    g_autoptr(GPtrArray) footprints = g_ptr_array_new();
    FOR_EACH (const Subject, subject, subjects)
        g_ptr_array_add(footprints, subject_is_ok(subject) ? subject->seen->footprint : none);
    /* A log that both append to and look at the size of does no harm. */
    g_autoptr(GHashTable) contested = contested_files(subjects, footprints, USE_READ | USE_MISSING);
    g_autoptr(GPtrArray) paths = string_set_sorted(contested), first = NULL;
    FOR_EACH (Subject, subject, subjects) {
        if (!paths->len || !subject_is_ok(subject) || interrupt_signal())
            continue;
        g_autoptr(GPtrArray) sums = contents_after(subject, paths, error);
        if (!sums)
            return FALSE;
        for (guint i = 0; first && i < paths->len; i++)
            if (g_strcmp0(first->pdata[i], sums->pdata[i]) != 0)
                return FAIL(error,
                            "the commands disturb each other: each start rewrites %s, which the "
                            "other then reads. Give each its own, by the program's option or "
                            "variable for that path (a relative one, with --base), or by running "
                            "each in its own folder with env -C FOLDER",
                            (const char *)paths->pdata[i]);
        if (!first)
            first = g_steal_pointer(&sums);
    }
    return TRUE;
}
