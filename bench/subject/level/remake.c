#include "remake.h"

#include "../../paths.h"
#include "../tree.h"
#include "derived.h"
#include "shared_caches.h"
#include "trial.h"

#include <sys/stat.h>

/* What the subjects did with their own version of one file. */
typedef struct {
    GPtrArray *launches;      /* of each subject that is ok */
    gboolean gained, lost;    /* one of them loaded more code, or less, than with the user's file */
    guint like_the_users;     /* how many made the file that the user has */
    guint short_of_the_users; /* and how many a much shorter one */
    char *first_made;
    gboolean made_differ; /* from each other */
} Remaking;

static void remaking_clear(Remaking *remaking)
{
    g_ptr_array_unref(remaking->launches);
    g_free(remaking->first_made);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Remaking, remaking_clear)

/* Leaves out the derived file itself, which has `own_name`. */
static gboolean has_more_code(const Footprint *one, const Footprint *other, const char *own_name)
{
    g_autoptr(GPtrArray) paths = footprint_paths(one, USE_READ | USE_EXAMINED);
    FOR_EACH (const char, path, paths) {
        gboolean is_code = g_str_has_suffix(path, ".py") || path_is_library(path);
        if (is_code && !g_str_equal(path_name(path), own_name) &&
            !footprint_has(other, path, USE_READ | USE_EXAMINED))
            return TRUE;
    }
    return FALSE;
}

enum {
    DAY_S = 86400
};

/* A date, or a count of seconds or their fractions since 1970, is a stamp only if it is the file's
 * own time. */
static gboolean drop_if_stamp(const GMatchInfo *match, GString *out, gpointer written_s)
{
    g_autofree char *text = g_match_info_fetch(match, 0), *seconds = g_strndup(text, 10);
    g_autofree char *noon = g_strconcat(text, "T12:00:00Z", nullptr);
    g_autoptr(GDateTime) date =
        strchr(text, '-') ? g_date_time_new_from_iso8601(noon, nullptr) : nullptr;
    gint64 time_s = date ? g_date_time_to_unix(date) : g_ascii_strtoll(seconds, nullptr, 10);
    if (!strchr(text, ':') && ABS(time_s - *(const gint64 *)written_s) > 2L * DAY_S)
        g_string_append(out, text);
    return FALSE;
}

/* nullptr unless it is text. Free it. */
static char *text_without_stamps(const char *path)
{
    static const char stamp[] =
        "\\d{10,}(\\.\\d+)?|\\d{4}-\\d\\d-\\d\\d|\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?";
    g_autoptr(GRegex) regex = g_regex_new(stamp, G_REGEX_RAW, 0, nullptr);
    g_autoptr(GBytes) content = file_bytes(path);
    gsize size = 0;
    const char *text = content ? g_bytes_get_data(content, &size) : nullptr;
    struct stat status;
    if (!size || memchr(text, 0, size) || stat(path, &status) != 0)
        return nullptr;
    gint64 written_s = status.st_mtime;
    return g_regex_replace_eval(regex, text, (gssize)size, 0, 0, drop_if_stamp, &written_s,
                                nullptr);
}

/* Equal, or texts that differ only in when they say that they were written. */
static gboolean files_are_alike(const char *one, const char *other)
{
    if (files_are_equal(one, other))
        return TRUE;
    g_autofree char *ours = text_without_stamps(one), *theirs = text_without_stamps(other);
    return ours && g_strcmp0(ours, theirs) == 0;
}

static void compare_made(Remaking *remaking, const char *made, const char *users)
{
    if (files_are_alike(made, users))
        remaking->like_the_users++;
    if (file_holds_more(users, made))
        remaking->short_of_the_users++;
    if (!remaking->first_made)
        remaking->first_made = g_strdup(made);
    else if (!files_are_alike(made, remaking->first_made))
        remaking->made_differ = TRUE;
}

/* Adds no launch if the subject cannot be given its own file. */
static gboolean remake(Remaking *remaking, const Subject *subject, const Derived *file,
                       GError **error)
{
    const char *path = file->path;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, file->trigger);
    g_autoptr(Launch) launch = nullptr;
    g_autoptr(Observation) making = nullptr;
    if (!trial_without(subject, paths, TRUE, &launch, &making, error))
        return FALSE;
    if (!launch || footprint_has(making->footprint, path, USE_READ | USE_EXAMINED))
        return TRUE;
    g_autoptr(GString) forbidden = g_string_new(nullptr);
    Trial trial = {.usual = subject->seen->footprint, .is_offline = TRUE, .forbidden = forbidden};
    g_autoptr(Observation) settled = trial_run(&trial, launch, error);
    if (!settled || settled->failure)
        return settled != nullptr;
    remaking->gained |= has_more_code(settled->footprint, trial.usual, path_name(path));
    remaking->lost |= has_more_code(trial.usual, settled->footprint, path_name(path));
    const char *made = footprint_find_named(making->footprint, path_name(path), USE_CREATED);
    compare_made(remaking, made ? made : "", path);
    g_ptr_array_add(remaking->launches, g_steal_pointer(&launch));
    return TRUE;
}

static gboolean is_rewritten(const GPtrArray *subjects, const char *path)
{
    FOR_EACH (const Subject, subject, subjects)
        if (subject_is_ok(subject) && footprint_has(subject->seen->footprint, path, USE_WRITTEN))
            return TRUE;
    return FALSE;
}

static gboolean settle_file(GPtrArray *subjects, const Derived *file, gboolean *remade,
                            GError **error)
{
    const char *path = file->path;
    g_auto(Remaking)
        remaking = {.launches = g_ptr_array_new_with_free_func((GDestroyNotify)launch_free)};
    g_autoptr(GPtrArray) working = g_ptr_array_new();
    FOR_EACH (Subject, subject, subjects) {
        if (!subject_is_ok(subject))
            continue;
        g_ptr_array_add(working, subject);
        if (!remake(&remaking, subject, file, error))
            return FALSE;
    }
    /* What a program rewrites at each start follows its code, and state_check sees to it. */
    if (remaking.launches->len < working->len)
        return is_rewritten(subjects, path) || refuse_shared_cache(path, error);
    /* The change is not in how the file is made, so the user's hides nothing. */
    if (!remaking.made_differ)
        return TRUE;
    gboolean is_one_sides = remaking.like_the_users && remaking.like_the_users < working->len;
    if (!is_one_sides && !remaking.gained)
        return TRUE;
    /* The user's may be settings or data that turn on the very code that changed. */
    if (!is_one_sides && (remaking.lost || remaking.short_of_the_users == working->len))
        return FAIL(error,
                    "the commands share %s, which each would make in its own way if it were "
                    "missing. If it is a cache, remove it. If it holds settings, give each command "
                    "a copy, as with HOME=FOLDER before it",
                    path);
    subjects_take_launches(working, remaking.launches);
    *remade = TRUE;
    return TRUE;
}

gboolean remake_derived_files(GPtrArray *subjects, gboolean *remade, GError **error)
{
    g_autoptr(GPtrArray) files = derived_files(subjects, error);
    if (!files)
        return FALSE;
    FOR_EACH (const Derived, file, files)
        if (!settle_file(subjects, file, remade, error))
            return FALSE;
    return TRUE;
}
