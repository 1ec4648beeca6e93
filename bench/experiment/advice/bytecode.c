/* Modules that are compiled on every start, because their bytecode is missing or stale. */
#include "kinds.h"

#include "../../subject/company.h"
#include "../../subject/level/bytecode.h"
#include "trial.h"

static gboolean advise_on(Adviser *adviser, Given *given, gboolean is_first, GError **error)
{
    const Finding *finding = result_find_finding(given->result, FINDING_COMPILES);
    if (!finding)
        return TRUE;
    g_autoptr(Launch) as_typed = launch_copy(given->subject->launch);
    if (!bytecode_provide(given->subjects, nullptr, error) ||
        !subjects_watch(given->subjects, BYTECODE_AS_IS, error))
        return FALSE;
    if (!is_first)
        return TRUE;
    g_autofree char *what = g_strdup_printf(
        "Compile %s once, and not on every start. The other figures are with that done.",
        finding->values[1]);
    Advice *advice = adviser_add(adviser, "bytecode", "bytecode", what, given);
    advice->remedy = g_strdup(finding->values[2]);
    advice->risk = g_strdup("None. Run it as the owner of the files, after each installation.");
    /* As under -I, where Python heeds no variable. */
    if (bytecode_is_lacking(given->subject)) {
        g_free(advice->what);
        advice->what =
            g_strdup_printf("Compile %s once, and not on every start.", finding->values[1]);
        if (!given_profile(given, adviser->bench, error))
            return FALSE;
        g_autoptr(GArray) compiling = given_activity(given, ACTIVITY_COMPILING);
        advice_estimate(advice, given, compiling);
        return TRUE;
    }
    return trial_measure(adviser, given, (Variant){.launch = as_typed},
                         (Variant){.launch = given->subject->launch}, advice, error);
}

gboolean advise_on_bytecode(Adviser *adviser, GError **error)
{
    FOR_EACH (Given, given, adviser->givens)
        if (!advise_on(adviser, given, !adviser->result->advice->len, error))
            return FALSE;
    return TRUE;
}
