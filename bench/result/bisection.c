#include "bisection.h"

#include "result.h"

static void culprit_free(gpointer data)
{
    Culprit *culprit = data;
    g_free(culprit->commit);
    g_free(culprit->subject);
    g_free(culprit->before);
    g_free(culprit->merged_by);
    result_free(culprit->result);
    g_free(culprit);
}

static void skipped_free(gpointer data)
{
    Skipped *skipped = data;
    g_free(skipped->commit);
    g_free(skipped->reason);
    g_free(skipped);
}

Bisection *bisection_new(const char *good, const char *bad)
{
    Bisection bisection = {
        .good = g_strdup(good),
        .bad = g_strdup(bad),
        .culprits = g_ptr_array_new_with_free_func(culprit_free),
        .skipped = g_ptr_array_new_with_free_func(skipped_free),
    };
    return g_memdup2(&bisection, sizeof bisection);
}

void bisection_free(Bisection *bisection)
{
    g_free(bisection->good);
    g_free(bisection->bad);
    g_ptr_array_unref(bisection->culprits);
    g_ptr_array_unref(bisection->skipped);
    g_free(bisection);
}

void bisection_add_culprit(Bisection *bisection, Culprit culprit)
{
    culprit.commit = g_strdup(culprit.commit);
    culprit.subject = g_utf8_make_valid(culprit.subject ? culprit.subject : "", -1);
    culprit.before = g_strdup(culprit.before);
    culprit.merged_by = g_strdup(culprit.merged_by);
    g_ptr_array_add(bisection->culprits, g_memdup2(&culprit, sizeof culprit));
}

void bisection_add_skipped(Bisection *bisection, const char *commit, const char *reason)
{
    FOR_EACH (const Skipped, known, bisection->skipped)
        if (g_str_equal(known->commit, commit))
            return;
    Skipped skipped = {.commit = g_strdup(commit),
                       .reason = g_utf8_make_valid(reason, (gssize)strcspn(reason, "\n"))};
    g_ptr_array_add(bisection->skipped, g_memdup2(&skipped, sizeof skipped));
}

gboolean bisection_charges(const Bisection *bisection, const char *commit)
{
    FOR_EACH (const Culprit, culprit, bisection->culprits)
        if (g_str_equal(culprit->commit, commit) || g_strcmp0(culprit->merged_by, commit) == 0)
            return TRUE;
    return FALSE;
}
