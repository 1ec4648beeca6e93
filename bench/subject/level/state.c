#include "state.h"

#include "../../launcher/interrupt.h"
#include "../../paths.h"
#include "../tree.h"
#include "mirror.h"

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
                    subjects_are_rivals(subjects->pdata[writer], subjects->pdata[reader]))
                    g_hash_table_add(contested, g_strdup(path));
        }
    }
    return contested;
}

/* The file, or the outermost of its folders, that a subject made; or nullptr. A program may fill a
 * folder only as it makes it. Free it. */
static char *outermost_created(const GPtrArray *histories, const char *path)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        g_autofree char *part = g_strndup(path, end - path);
        FOR_EACH (const Footprint, history, histories)
            if (footprint_has(history, part, USE_CREATED))
                return g_steal_pointer(&part);
    }
    return nullptr;
}

gboolean state_isolate(GPtrArray *subjects, gboolean *isolated, GError **error)
{
    g_autoptr(GPtrArray) histories = g_ptr_array_new();
    FOR_EACH (const Subject, subject, subjects)
        g_ptr_array_add(histories, subject->history);
    g_autoptr(GHashTable) contested = contested_files(subjects, histories, USE_CONSULTED);
    g_autoptr(GPtrArray) paths = string_set_sorted(contested);
    FOR_EACH (const char, path, paths) {
        g_autofree char *created = outermost_created(histories, path);
        Mirroring mirroring = created ? MIRROR_WITHOUT_FILE : MIRROR_WITH_COPY;
        FOR_EACH (Subject, subject, subjects)
            if (!mirror_file(subject->launch, created ? created : path, mirroring, isolated, error))
                return FALSE;
    }
    return TRUE;
}

/* Runs the subject, and returns a checksum of what each file then holds. Unref it. */
static GPtrArray *contents_after(Subject *subject, const GPtrArray *paths, GError **error)
{
    g_autoptr(Launcher) launcher = launcher_new(STREAMS_QUIET, error);
    if (!launcher)
        return nullptr;
    launcher_run(launcher, subject->launch, &(LaunchReply){}, nullptr);
    GPtrArray *sums = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const char, path, paths) {
        g_autoptr(GBytes) content = file_bytes(path);
        g_ptr_array_add(sums,
                        content ? g_compute_checksum_for_bytes(G_CHECKSUM_MD5, content) : nullptr);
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
    g_autoptr(GPtrArray) paths = string_set_sorted(contested), first = nullptr;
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
