/* A .pth or .start file, which runs on every start of its interpreter. */
#include "kinds.h"

#include "../../analysis/savings.h"
#include "../../subject/cache.h"
#include "../../subject/command.h"
#include "../../subject/tree.h"
#include "../pth_cost.h"
#include "trial.h"

static gboolean try_without(Adviser *adviser, Given *given, const TracePhase *pth, GError **error)
{
    g_autofree char *folder = cache_scratch("pth", error);
    g_autofree char *empty = g_build_filename(folder ? folder : "", pth->name, nullptr);
    if (!folder || !tree_write(empty, "", 0, error))
        return FALSE;
    g_autoptr(NamedList) unchanged = texts_new(), without = texts_new();
    texts_set(without, pth->file, empty);
    g_autoptr(GError) flaw = nullptr;
    if (!trial_behaviour_of_all(adviser, without, &flaw, error))
        return FALSE;
    Advice *advice = adviser_add(adviser, "pth-file", pth->name,
                                 "Switch this file off, or uninstall what brought it.", given);
    g_autofree char *off = g_strconcat(pth->file, ".off", nullptr);
    advice->remedy = command_join((const char *[]){"mv", pth->file, off, nullptr});
    advice->risk = g_strdup("Every program of this environment loses what the file sets up.");
    if (flaw) {
        advice_drop(advice, flaw->message);
        return TRUE;
    }
    const Launch *launch = given->subject->launch;
    return trial_measure(adviser, given, (Variant){launch, unchanged}, (Variant){launch, without},
                         advice, error);
}

gboolean advise_on_pth_files(Adviser *adviser, GError **error)
{
    Given *given = adviser->givens->pdata[0];
    FOR_EACH (const TracePhase, phase, given->subject->seen->trace->phases) {
        if (!phase->file || !phase_is_pth(phase->name))
            continue;
        g_autoptr(PthCost) cost = pth_cost_of(given->profile, phase->name);
        gboolean is_costly = cost->own_ns + cost->imports_ns >= LEAST_SAVING * given->start_ns;
        if (is_costly && !try_without(adviser, given, phase, error))
            return FALSE;
    }
    return TRUE;
}
