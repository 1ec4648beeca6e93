#include "company.h"

#include "../parallel.h"
#include "../paths.h"

enum {
    MOST_TEMPORARY_FILES = 200
};

/* The C library asks these for the names of users, whatever the program. */
static gboolean is_name_service(const char *address)
{
    return g_str_has_suffix(address, "/nscd/socket") || strstr(address, "/systemd/userdb/") ||
           g_str_has_suffix(address, "/sss/pipes/nss");
}

static char *without_digits(const char *path)
{
    GString *rest = g_string_new(nullptr);
    for (const char *at = path; *at; at++)
        if (!g_ascii_isdigit(*at))
            g_string_append_c(rest, *at);
    return g_string_free(rest, FALSE);
}

/* Names that differ only in digits may hold the time, which two copies would agree on. */
static gboolean has_random_name(const Subject *subject, const char *path)
{
    if (!subject->earlier)
        return FALSE;
    g_autofree char *letters = without_digits(path);
    g_autoptr(GPtrArray) written = footprint_paths(subject->earlier, USE_WRITTEN);
    FOR_EACH (const char, earlier, written) {
        g_autofree char *earlier_letters = without_digits(earlier);
        if (g_str_equal(letters, earlier_letters))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_private_write(const Subject *subject, const char *path)
{
    if (path_is_bytecode(path)) /* Python replaces it in one step */
        return TRUE;
    return footprint_has(subject->seen->footprint, path, USE_CREATED) &&
           !g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK) &&
           has_random_name(subject, path);
}

static gboolean tolerates_company(const Subject *subject)
{
    const Footprint *run = subject->seen->footprint;
    g_autoptr(GPtrArray) written = footprint_paths(run, USE_WRITTEN);
    if (written->len > MOST_TEMPORARY_FILES)
        return FALSE;
    FOR_EACH (const char, path, written)
        if (!is_private_write(subject, path))
            return FALSE;
    g_autoptr(GPtrArray) reached = footprint_paths(run, USE_CONNECTED | USE_REMOTE | USE_CLAIMED);
    FOR_EACH (const char, path, reached)
        if (!is_name_service(path) && !footprint_has(run, path, USE_WRITTEN))
            return FALSE;
    return !run->left_running;
}

gboolean subjects_tolerate_company(const GPtrArray *subjects)
{
    FOR_EACH (const Subject, subject, subjects)
        if (subject_is_ok(subject) && !tolerates_company(subject))
            return FALSE;
    return TRUE;
}

static gboolean may_write(Access access, const Footprint *so_far, const void *data)
{
    return path_is_bytecode(access.path);
}

static gboolean may_reach(Access access, const Footprint *so_far, const void *data)
{
    return is_name_service(access.path);
}

Guard guard_of_company()
{
    return (Guard){.may_write = may_write, .may_reach = may_reach};
}

typedef struct {
    Subject *subject;
    BytecodeWriting bytecode;
    Observation *seen; /* nullptr if it has to run alone */
} Attempt;

static void attempt_in_company(gpointer job, gpointer unused)
{
    Attempt *attempt = job;
    attempt->seen =
        observe_once(attempt->subject->launch, attempt->bytecode, guard_of_company(), nullptr);
    const GError *failure = attempt->seen ? attempt->seen->failure : nullptr;
    if (failure && failure->code != LAUNCH_TIMED_OUT)
        g_clear_pointer(&attempt->seen, observation_free);
}

static void attempt_free(gpointer data)
{
    Attempt *attempt = data;
    g_clear_pointer(&attempt->seen, observation_free);
    g_free(attempt);
}

gboolean subjects_watch(GPtrArray *subjects, BytecodeWriting bytecode, GError **error)
{
    g_autoptr(GPtrArray) attempts = g_ptr_array_new_with_free_func(attempt_free);
    FOR_EACH (Subject, subject, subjects) {
        Attempt attempt = {.subject = subject, .bytecode = bytecode};
        if (subject_is_ok(subject))
            g_ptr_array_add(attempts, g_memdup2(&attempt, sizeof attempt));
    }
    if (attempts->len > 1 && parallel_cpus() > 1)
        parallel_for_each(attempts, parallel_cpus(), attempt_in_company, nullptr);
    FOR_EACH (Attempt, attempt, attempts) {
        Observation *seen = g_steal_pointer(&attempt->seen);
        if (!seen)
            seen = observe_any(attempt->subject->launch, bytecode, error);
        if (!seen)
            return FALSE;
        subject_set_seen(attempt->subject, seen);
    }
    return TRUE;
}
