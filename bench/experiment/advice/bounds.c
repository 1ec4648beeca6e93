/* The most that lazy imports, freezing and deep-freezing could save of what the patch leaves. */
#include "kinds.h"

#include "../../analysis/savings.h"
#include "trial.h"

typedef struct {
    const char *kind, *where, *what;
    Step steps[3]; /* that it spares a module */
    guint step_count;
} Bound;

static const Bound bounds[] = {
    {"frozen",
     "frozen",
     "No module is searched for or read. 'startbench run' measures it.",
     {STEP_FIND, STEP_READ},
     2},
    {"deepfreeze",
     "deep-frozen",
     "No module is searched for, read or unmarshalled.",
     {STEP_FIND, STEP_READ, STEP_UNMARSHAL},
     3},
};

static gboolean remains(const Given *given, const ProfilePart *module)
{
    return !g_hash_table_contains(given->gone, module->name) && !module_is_main(module->name);
}

static Advice *add_bound(Adviser *adviser, const Bound *bound, const Given *given)
{
    Advice *advice = adviser_add(adviser, bound->kind, bound->where, bound->what, given);
    advice->standing = STANDING_BOUND;
    return advice;
}

static void bound_by_profile(Adviser *adviser, const Bound *bound, const Given *given,
                             const GArray *ns)
{
    if (given_share(given, ns) >= LEAST_SAVING)
        advice_estimate(add_bound(adviser, bound, given), given, ns);
}

/* Only a module that is read from a file can be frozen. */
static GArray *time_in_steps(const Given *given, const Bound *bound)
{
    GArray *ns = times_new();
    FOR_EACH (const ProfilePart, module, given->profile->modules->items) {
        if (!remains(given, module) || !named_list_find(module->steps, step_names[STEP_READ]))
            continue;
        for (guint i = 0; i < bound->step_count; i++) {
            const ProfilePart *step = named_list_find(module->steps, step_names[bound->steps[i]]);
            if (step)
                times_add_all(ns, step->ns);
        }
    }
    return ns;
}

/* Those that the interpreter loads for itself have no line that asked for them. */
static GArray *time_in_imports(const Given *given)
{
    GArray *ns = times_new();
    FOR_EACH (const ProfilePart, module, given->profile->modules->items)
        if (remains(given, module) && module->where)
            times_add_all(ns, module->ns);
    return ns;
}

/* Sets `is_measured` unless the program breaks. */
static gboolean measure_lazy(Adviser *adviser, Given *given, gboolean *is_measured, GError **error)
{
    static const Bound lazy = {"lazy", "everything lazy", "With PYTHON_LAZY_IMPORTS=all."};
    g_autoptr(NamedList) patch = adviser_overlay(adviser, adviser->changes->len, error);
    if (!patch)
        return FALSE;
    const Launch *eager = given->subject->launch;
    g_autoptr(Launch) launch = launch_copy(eager);
    launch_set(launch, "PYTHON_LAZY_IMPORTS", "all");
    Advice *advice = add_bound(adviser, &lazy, given);
    if (!trial_by_itself(adviser, given, (Variant){eager, patch}, (Variant){launch, patch}, advice,
                         error))
        return FALSE;
    *is_measured = advice->standing == STANDING_BOUND;
    return TRUE;
}

gboolean advise_on_bounds(Adviser *adviser, GError **error)
{
    static const Bound unloaded = {"lazy", "everything lazy",
                                   "All imports that remain, of which a command needs some."};
    Given *given = adviser->givens->pdata[0];
    gboolean is_measured = FALSE;
    if (adviser->code->is_lazy && !measure_lazy(adviser, given, &is_measured, error))
        return FALSE;
    g_autoptr(GArray) imports = time_in_imports(given);
    if (!is_measured)
        bound_by_profile(adviser, &unloaded, given, imports);
    for (gsize i = 0; i < G_N_ELEMENTS(bounds); i++) {
        g_autoptr(GArray) ns = time_in_steps(given, &bounds[i]);
        bound_by_profile(adviser, &bounds[i], given, ns);
    }
    return TRUE;
}
