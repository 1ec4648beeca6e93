#include "level.h"

#include "bytecode.h"
#include "daemon.h"
#include "state.h"

enum {
    /* Each attempt can uncover files that the one before kept a program from reaching. */
    MOST_ISOLATIONS = 3
};

typedef struct {
    GPtrArray *subjects;
    BytecodeWriting bytecode;
    GPtrArray *histories; /* for each subject, the Footprint of all of its runs */
} Runs;

static gboolean watch_each(Runs *runs, GError **error)
{
    for (guint i = 0; i < runs->subjects->len; i++) {
        Subject *subject = runs->subjects->pdata[i];
        if (!subject_is_ok(subject))
            continue;
        Observation *seen = observe_any(subject->launch, runs->bytecode, error);
        if (!seen)
            return FALSE;
        subject_set_seen(subject, seen);
        footprint_merge(runs->histories->pdata[i], seen->footprint);
    }
    return TRUE;
}

static gboolean any_wrote(const GPtrArray *subjects)
{
    FOR_EACH (const Subject, subject, subjects) {
        if (!subject_is_ok(subject))
            continue;
        g_autoptr(GPtrArray) written = footprint_paths(subject->seen->footprint, USE_WRITTEN);
        if (written->len)
            return TRUE;
    }
    return FALSE;
}

/* A first run that wrote something may have filled a cache, and then the second is the usual one.
 */
static gboolean settle(Runs *runs, GError **error)
{
    g_ptr_array_set_size(runs->histories, 0);
    for (guint i = 0; i < runs->subjects->len; i++)
        g_ptr_array_add(runs->histories, footprint_new());
    if (!watch_each(runs, error))
        return FALSE;
    return any_wrote(runs->subjects) ? watch_each(runs, error) : TRUE;
}

static gboolean keep_state_apart(Runs *runs, GError **error)
{
    for (int attempt = 0; attempt < MOST_ISOLATIONS; attempt++) {
        gboolean isolated = FALSE;
        if (!state_isolate(runs->subjects, runs->histories, &isolated, error))
            return FALSE;
        if (!isolated)
            break;
        if (!settle(runs, error))
            return FALSE;
    }
    return state_check(runs->subjects, error);
}

static gboolean level_bytecode(Runs *runs, Levelling levelling, Result *result, GError **error)
{
    if (levelling == LEVEL_MATRIX)
        return TRUE;
    if (bytecode_is_uneven(runs->subjects)) {
        if (!bytecode_provide(runs->subjects, levelling == LEVEL_COMMANDS ? result : NULL, error) ||
            !watch_each(runs, error))
            return FALSE;
    }
    bytecode_report(runs->subjects, result);
    return levelling == LEVEL_COMMANDS ? bytecode_check(runs->subjects, error) : TRUE;
}

gboolean level_subjects(GPtrArray *subjects, Levelling levelling, Result *result, GError **error)
{
    g_autoptr(GPtrArray) histories = g_ptr_array_new_with_free_func((GDestroyNotify)footprint_free);
    Runs runs = {
        .subjects = subjects,
        .bytecode = levelling == LEVEL_MATRIX ? BYTECODE_NEVER : BYTECODE_AS_IS,
        .histories = histories,
    };
    if (!settle(&runs, error) || !keep_state_apart(&runs, error) ||
        !level_bytecode(&runs, levelling, result, error))
        return FALSE;
    FOR_EACH (Subject, subject, subjects)
        if (subject_is_ok(subject) && !daemon_check(subject, error))
            return FALSE;
    return TRUE;
}

gboolean subjects_use_cores(const GPtrArray *subjects)
{
    FOR_EACH (const Subject, subject, subjects) {
        const Footprint *footprint = subject_is_ok(subject) ? subject->seen->footprint : NULL;
        if (footprint && (footprint->threads || footprint->processes))
            return TRUE;
    }
    return FALSE;
}
