/* Garbage collection, paused around the statements that import most. What they made is then
 * frozen, which spares later collections too, and those at exit. There is one such place, since a
 * second freeze could hide a file that was opened after the first. */
#include "kinds.h"

#include "../../analysis/savings.h"

#include <math.h>

/* Of a start: what the imports of a place must take, for its lines to be worth adding. */
constexpr double LEAST_IMPORTED = 0.08;

enum {
    NO_PAUSE = -1,
};

static int pause_around(const OwnCode *code, const char *where)
{
    const char *colon = where ? strrchr(where, ':') : nullptr;
    guint64 line = colon ? g_ascii_strtoull(colon + 1, nullptr, 10) : 0;
    for (guint i = 0; line && i < code->pauses->len; i++) {
        const Pause *pause = &g_array_index(code->pauses, Pause, i);
        const char *shown = ((const CodeFile *)code->files.own->pdata[pause->file])->shown;
        if (line >= pause->first_line && line <= pause->last_line &&
            g_str_has_prefix(where, shown) && where + strlen(shown) == colon)
            return (int)i;
    }
    return NO_PAUSE;
}

static int outermost_pause(const OwnCode *code, const Given *given, const ProfilePart *module)
{
    const NamedList *modules = given->profile->modules;
    int outermost = NO_PAUSE;
    for (guint left = named_list_length(modules); module && left; left--) {
        int pause = pause_around(code, module->where);
        if (pause != NO_PAUSE && !g_hash_table_contains(given->gone, module->name))
            outermost = pause;
        module = module->parent ? named_list_find(modules, module->parent) : nullptr;
    }
    return outermost;
}

/* By pause, the share of the start that is imported within it. Free it. */
static double *imported_shares(const OwnCode *code, const Given *given)
{
    double *shares = g_new0(double, code->pauses->len);
    FOR_EACH (const ProfilePart, module, given->profile->modules->items) {
        if (g_hash_table_contains(given->gone, module->name))
            continue;
        int pause = outermost_pause(code, given, module);
        /* One that exits as it is imported is the program itself. */
        if (pause != NO_PAUSE)
            shares[pause] +=
                module->is_own && module->has_failed ? -INFINITY : given_share(given, module->ns);
    }
    return shares;
}

/* nullptr if none is worth its lines. */
static const Pause *choose_pause(const OwnCode *code, const Given *given)
{
    g_autofree double *shares = imported_shares(code, given);
    const Pause *chosen = nullptr;
    double most = LEAST_IMPORTED;
    for (guint i = 0; i < code->pauses->len; i++) {
        if (shares[i] > most) {
            most = shares[i];
            chosen = &g_array_index(code->pauses, Pause, i);
        }
    }
    return chosen;
}

void propose_pause(Adviser *adviser)
{
    const OwnCode *code = adviser->code;
    Given *given = adviser->givens->pdata[0];
    g_autoptr(GArray) collecting = given_activity(given, ACTIVITY_GARBAGE);
    const Pause *pause = choose_pause(code, given);
    if (given_share(given, collecting) < LEAST_SAVING || !pause)
        return;
    const CodeFile *file = code->files.own->pdata[pause->file];
    g_autofree char *where = g_strdup_printf("%s:%u", file->shown, pause->first_line);
    Advice *advice = adviser_add(
        adviser, "garbage-collection", where,
        "Turn garbage collection off while importing here, then freeze and turn it on again.",
        given);
    Change *change = adviser_propose(adviser, advice, given);
    g_array_append_vals(change->edits, &(Edit){.file = pause->file, .id = pause->id}, 1);
    if (!code->finalizer) {
        advice->risk = g_strdup("Cycles that exist by then are not collected while the program "
                                "runs, also in one that imports this code as a library.");
        return;
    }
    advice->standing = STANDING_BY_HAND;
    advice->risk = g_strdup_printf("A frozen object may never be finalized, and the program ends "
                                   "with %s. Close that first.",
                                   code->finalizer);
}
