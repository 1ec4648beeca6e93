#include "pth_cost.h"

#include "../analysis/removal.h"
#include "../measure/instruments/profile.h"
#include "../measure/runner.h"

enum {
    ROUNDS = 9,
    BUDGET_S = 3,
};

void pth_cost_free(PthCost *cost)
{
    g_free(cost->file);
    g_ptr_array_unref(cost->imports);
    g_free(cost);
}

PthCost *pth_cost_of(const Profile *profile, const char *file)
{
    g_autoptr(GArray) own = times_new(), imported = times_new();
    FOR_EACH (const ProfileSite, site, profile->sites->items)
        if (g_strcmp0(site->key.phase, file) == 0 &&
            activity_by_name(site->key.activity) != ACTIVITY_GARBAGE)
            times_add_all(own, site->ns);
    PthCost cost = {.file = g_strdup(file), .imports = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) modules = modules_needed_only_by(profile, file);
    FOR_EACH (const ProfilePart, module, modules) {
        times_add_all(imported, module->ns);
        g_ptr_array_add(cost.imports, g_strdup(module->name));
    }
    cost.own_ns = times_median(own, profile->probed_ns->len);
    cost.imports_ns = times_median(imported, profile->probed_ns->len);
    return g_memdup2(&cost, sizeof cost);
}

GPtrArray *pth_costs_measure(const Launch *launch)
{
    GPtrArray *costs = g_ptr_array_new_with_free_func((GDestroyNotify)pth_cost_free);
    g_autoptr(GRand) random = g_rand_new();
    g_autoptr(Runner) runner = runner_new(CPU_NONE, random, nullptr);
    g_autoptr(Result) result = result_new();
    g_autoptr(Places) places = places_new();
    Arm *arm = result_add_arm(result, "start");
    g_auto(Plan) plan = {.result = result, .rule = {.most_rounds = ROUNDS, .budget_s = BUDGET_S}};
    if (!runner || !profile_attach(nullptr, plan_add_entry(&plan, arm, launch), places, nullptr))
        return costs;
    runner_run(runner, &plan);
    if (!arm->profile)
        return costs;
    profile_add_graph(arm->profile, launch, places);
    FOR_EACH (const ProfilePart, phase, arm->profile->phases->items)
        if (phase_is_pth(phase->name))
            g_ptr_array_add(costs, pth_cost_of(arm->profile, phase->name));
    return costs;
}
