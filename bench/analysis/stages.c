#include "stages.h"

#include <math.h>

/* Less than this can come from where two like programs lie in memory. */
constexpr double SMALLEST_NS = 10000;

typedef enum {
    STAGE_EXEC,
    STAGE_CORE,
    STAGE_PATHS,
    STAGE_BOOTSTRAP,
    STAGE_FIND,
    STAGE_UNMARSHAL,
    STAGE_COMPILE,
    STAGE_BUILT_IN,
    STAGE_BODIES,
    STAGE_GARBAGE,
    STAGE_OTHER_MODULES,
    STAGE_EXIT,
    STAGES,
} StageKind;

/* Each has the time of these phases, in which no module is imported, or of these steps of modules.
 */
static const struct {
    const char *name, *phases[2], *steps[2];
} kinds[STAGES] = {
    [STAGE_EXEC] = {"exec and dynamic loading", .phases = {"exec"}},
    [STAGE_CORE] = {"core initialization", .phases = {"core"}},
    [STAGE_PATHS] = {"locating the stdlib", .phases = {"paths"}},
    [STAGE_BOOTSTRAP] = {"importlib's bootstrap and the streams"},
    [STAGE_FIND] = {"finding and reading modules", .steps = {"find", "read"}},
    [STAGE_UNMARSHAL] = {"unmarshalling modules", .steps = {"unmarshal"}},
    [STAGE_COMPILE] = {"compiling modules", .steps = {"compile"}},
    [STAGE_BUILT_IN] = {"initializing built-in modules", .steps = {"load", "initialize"}},
    [STAGE_BODIES] = {"running module bodies", .steps = {"execute"}},
    [STAGE_GARBAGE] = {"garbage collection while importing", .steps = {STEP_OF_GARBAGE}},
    [STAGE_OTHER_MODULES] = {"modules that only one loads"},
    [STAGE_EXIT] = {"finalization and exit", .phases = {"finalize", "exit"}},
};

static gint64 time_of(const NamedList *parts, const char *const names[2], gsize round)
{
    gint64 ns = 0;
    for (int i = 0; i < 2 && names[i]; i++) {
        const ProfilePart *part = named_list_find(parts, names[i]);
        ns += part ? times_at(part->ns, round) : 0;
    }
    return ns;
}

/* The bootstrap is what the others leave. */
static void divide(const Profile *profile, const Profile *other, gsize round, gint64 ns[STAGES])
{
    for (StageKind kind = 0; kind < STAGES; kind++)
        ns[kind] = time_of(profile->phases, kinds[kind].phases, round);
    FOR_EACH (const ProfilePart, module, profile->modules->items) {
        gboolean is_in_both = named_list_find(other->modules, module->name) != nullptr;
        for (StageKind kind = 0; kind < STAGES; kind++)
            ns[is_in_both || kind == STAGE_GARBAGE ? kind : STAGE_OTHER_MODULES] +=
                time_of(module->steps, kinds[kind].steps, round);
    }
    gint64 rest = times_at(profile->probed_ns, round);
    for (StageKind kind = 0; kind < STAGES; kind++)
        rest -= ns[kind];
    ns[STAGE_BOOTSTRAP] = rest;
}

static int largest_first(gconstpointer a, gconstpointer b)
{
    double left = ((const Stage *)a)->added_ns.value, right = ((const Stage *)b)->added_ns.value;
    return (left < right) - (left > right);
}

static GArray *estimate_all(const Profile *old, const Profile *new, gsize rounds)
{
    g_autofree double *differences = g_new(double, STAGES *rounds);
    for (gsize round = 0; round < rounds; round++) {
        gint64 before[STAGES], after[STAGES];
        divide(old, new, round, before);
        divide(new, old, round, after);
        for (StageKind kind = 0; kind < STAGES; kind++)
            differences[kind * rounds + round] = (double)(after[kind] - before[kind]);
    }
    GArray *stages = g_array_new(FALSE, FALSE, sizeof(Stage));
    for (StageKind kind = 0; kind < STAGES; kind++) {
        Estimate added =
            estimate_median(differences + kind * rounds, rounds, DEFAULT_ALPHA / STAGES);
        gboolean stands_out = (added.low > 0 || added.high < 0) && fabs(added.value) >= SMALLEST_NS;
        g_array_append_vals(stages, &(Stage){kinds[kind].name, added, stands_out}, 1);
    }
    g_array_sort(stages, largest_first);
    return stages;
}

Stages *stages_new(const Result *result)
{
    Stages stages = {};
    int count = 0;
    FOR_EACH (const Arm, arm, result->arms)
        if (arm->profile && arm->status == ARM_OK && count++ < 2)
            stages.arm[count - 1] = arm;
    if (count != 2 || !result_is_matrix(result))
        return nullptr;
    const Profile *old = stages.arm[0]->profile, *new = stages.arm[1]->profile;
    gsize rounds = MIN(old->probed_ns->len, new->probed_ns->len);
    if (!rounds)
        return nullptr;
    stages.each = estimate_all(old, new, rounds);
    return g_memdup2(&stages, sizeof stages);
}

void stages_free(Stages *stages)
{
    g_array_unref(stages->each);
    g_free(stages);
}
