/* Garbage collection, paused around the statements that import most. What they made is then frozen,
 * which spares later collections too, and those at exit. */
#include "kinds.h"

#include "../../analysis/savings.h"

/* Of a start: what the imports of a place must take, for its lines to be worth adding. */
constexpr double LEAST_IMPORTED = 0.08;

enum {
    MOST_PLACES = 3,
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
        if (pause != NO_PAUSE)
            shares[pause] += given_share(given, module->ns);
    }
    return shares;
}

static GArray *choose_pauses(const OwnCode *code, const Given *given)
{
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(Pause));
    g_autofree double *shares = imported_shares(code, given);
    while (code->pauses->len && chosen->len < MOST_PLACES) {
        guint best = 0;
        for (guint i = 0; i < code->pauses->len; i++)
            best = shares[i] > shares[best] ? i : best;
        if (shares[best] < LEAST_IMPORTED)
            break;
        g_array_append_val(chosen, g_array_index(code->pauses, Pause, best));
        shares[best] = 0;
    }
    return chosen;
}

static GStrv lines_of(const OwnCode *code, const GArray *pauses)
{
    GStrv lines = g_new0(char *, pauses->len + 1);
    for (guint i = 0; i < pauses->len; i++) {
        const Pause *pause = &g_array_index(pauses, Pause, i);
        const CodeFile *file = code->files.own->pdata[pause->file];
        lines[i] = g_strdup_printf("%s:%u", file->shown, pause->first_line);
    }
    return lines;
}

void propose_pauses(Adviser *adviser)
{
    const OwnCode *code = adviser->code;
    Given *given = adviser->givens->pdata[0];
    g_autoptr(GArray) collecting = given_activity(given, ACTIVITY_GARBAGE);
    g_autoptr(GArray) pauses = choose_pauses(code, given);
    if (given_share(given, collecting) < LEAST_SAVING || !pauses->len)
        return;
    GStrv lines = lines_of(code, pauses);
    g_autofree char *others = g_strjoinv(" and ", lines + 1);
    g_autofree char *what = g_strdup_printf(
        "Turn garbage collection off while importing here%s%s, then freeze and turn it on again.",
        *others ? " and at " : "", others);
    Advice *advice = adviser_add(adviser, "garbage-collection", lines[0], what, given);
    advice->lines = lines;
    Change *change = adviser_propose(adviser, advice, given);
    for (guint i = 0; i < pauses->len; i++) {
        const Pause *pause = &g_array_index(pauses, Pause, i);
        g_array_append_vals(change->edits, &(Edit){.file = pause->file, .id = pause->id}, 1);
    }
    if (!code->finalizer) {
        advice->risk = g_strdup("Cycles that exist by then are never collected or finalized, also "
                                "in a program that imports this code as a library.");
        return;
    }
    advice->standing = STANDING_BY_HAND;
    advice->risk = g_strdup_printf("A frozen object may never be finalized, and the program ends "
                                   "with %s. Close that first.",
                                   code->finalizer);
}
