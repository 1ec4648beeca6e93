#include "level.h"

#include "../../paths.h"
#include "../cache.h"
#include "../company.h"
#include "bytecode.h"
#include "caches.h"
#include "daemon.h"
#include "remake.h"
#include "shared_caches.h"
#include "state.h"

enum {
    /* Each attempt can uncover files that the one before kept a program from reaching. */
    MOST_ISOLATIONS = 3
};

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
static gboolean settle(GPtrArray *subjects, BytecodeWriting bytecode, GError **error)
{
    if (!subjects_watch(subjects, bytecode, error))
        return FALSE;
    return any_wrote(subjects) ? subjects_watch(subjects, bytecode, error) : TRUE;
}

/* `renew` sets its flag if it gave the subjects new launches, which then have to settle again. */
static gboolean renew_with(gboolean (*renew)(GPtrArray *, gboolean *, GError **),
                           GPtrArray *subjects, BytecodeWriting bytecode, GError **error)
{
    gboolean renewed = FALSE;
    if (!renew(subjects, &renewed, error))
        return FALSE;
    return renewed ? settle(subjects, bytecode, error) : TRUE;
}

static gboolean keep_state_apart(GPtrArray *subjects, BytecodeWriting bytecode, GError **error)
{
    for (int attempt = 0; attempt < MOST_ISOLATIONS; attempt++) {
        gboolean isolated = FALSE;
        if (!state_isolate(subjects, &isolated, error))
            return FALSE;
        if (!isolated)
            break;
        FOR_EACH (Subject, subject, subjects)
            g_hash_table_remove_all(subject->history->uses);
        if (!settle(subjects, bytecode, error))
            return FALSE;
    }
    return state_check(subjects, error);
}

static gboolean level_bytecode(GPtrArray *subjects, Levelling levelling, Result *result,
                               GError **error)
{
    /* That fresh copies lack bytecode is our doing, and nothing to tell their user. */
    gboolean are_users_own = levelling == LEVEL_COMMANDS;
    if (bytecode_is_uneven(subjects)) {
        if (!bytecode_provide(subjects, are_users_own ? result : nullptr, error) ||
            !subjects_watch(subjects, BYTECODE_AS_IS, error))
            return FALSE;
    }
    bytecode_report(subjects, result);
    return are_users_own ? bytecode_check(subjects, error) : TRUE;
}

gboolean level_subjects(GPtrArray *subjects, Levelling levelling, Result *result, GError **error)
{
    BytecodeWriting bytecode = levelling == LEVEL_MATRIX ? BYTECODE_NEVER : BYTECODE_AS_IS;
    if (!settle(subjects, bytecode, error) || !renew_with(caches_renew, subjects, bytecode, error))
        return FALSE;
    /* One program makes its files in one way. */
    gboolean are_different = levelling == LEVEL_COMMANDS || levelling == LEVEL_REVISIONS;
    if (are_different && !renew_with(remake_derived_files, subjects, bytecode, error))
        return FALSE;
    if (!keep_state_apart(subjects, bytecode, error))
        return FALSE;
    if (are_different && !shared_caches_check(subjects, error))
        return FALSE;
    if (are_different && !level_bytecode(subjects, levelling, result, error))
        return FALSE;
    FOR_EACH (Subject, subject, subjects)
        if (subject_is_ok(subject) && !daemon_check(subject, error))
            return FALSE;
    return TRUE;
}

gboolean subjects_have_written(const GPtrArray *subjects)
{
    FOR_EACH (const Subject, subject, subjects) {
        g_autoptr(GPtrArray) written = footprint_paths(subject->history, USE_WRITTEN);
        FOR_EACH (const char, path, written)
            if (!path_is_bytecode(path))
                return TRUE;
    }
    return FALSE;
}

gboolean subjects_keep_caches(const GPtrArray *subjects)
{
    FOR_EACH (const Subject, subject, subjects) {
        if (!subject_is_ok(subject))
            continue;
        g_autoptr(GPtrArray) read = footprint_paths(subject->seen->footprint, USE_READ);
        FOR_EACH (const char, path, read) {
            gboolean is_own =
                cache_holds_scratch(path) || footprint_has(subject->history, path, USE_WRITTEN);
            if (is_own && !path_is_bytecode(path))
                return TRUE;
        }
    }
    return FALSE;
}

gboolean subjects_use_cores(const GPtrArray *subjects)
{
    FOR_EACH (const Subject, subject, subjects) {
        const Footprint *footprint = subject_is_ok(subject) ? subject->seen->footprint : nullptr;
        if (footprint && (footprint->threads || footprint->processes))
            return TRUE;
    }
    return FALSE;
}
