/* Leaving without finalization. It can lose data, and so is never in the patch. */
#include "kinds.h"

#include "../../../drivers/phase_names.h"
#include "trial.h"

/* Of a start: for less, nobody should take the risk. */
constexpr double LEAST_SHARE = 0.05;

gboolean advise_on_exit(Adviser *adviser, GError **error)
{
    Given *given = adviser->givens->pdata[0];
    const ProfilePart *finalize =
        named_list_find(given->profile->phases, phase_name(PHASE_FINALIZE));
    if (!adviser->code->files.own->len || !finalize ||
        given_share(given, finalize->ns) < LEAST_SHARE)
        return TRUE;
    const Launch *launch = given->subject->launch;
    g_autoptr(GArray) edits = adviser_edits(adviser, adviser->changes->len);
    g_autoptr(NamedList) before = own_code_overlay(adviser->code, edits, error);
    g_autofree char *id = g_strdup_printf("exit:%d", launch->conditions.expected_exit);
    g_array_append_vals(edits, &(Edit){.file = 0, .id = id}, 1);
    g_autoptr(NamedList) after = before ? own_code_overlay(adviser->code, edits, error) : nullptr;
    if (!after)
        return FALSE;
    Advice *advice = adviser_add(adviser, "skip-exit", "finalization",
                                 "Flush stdout and stderr, and leave by os._exit.", given);
    advice->risk = g_strdup("No finalizer runs, and what other files have buffered is lost. Called "
                            "from main, it also skips atexit and waiting for threads.");
    if (!trial_by_itself(adviser, given, (Variant){launch, before}, (Variant){launch, after},
                         advice, error))
        return FALSE;
    if (advice->standing == STANDING_DROPPED)
        adviser_withdraw(adviser, advice);
    return TRUE;
}
