#include "result.h"

#define COMMANDS_SAMPLING "commands"

const char *const stop_reason_names[STOP_REASONS] = {
    [STOP_SETTLED] = "settled",     [STOP_ROUNDS] = "rounds",   [STOP_BUDGET] = "budget",
    [STOP_INTERRUPT] = "interrupt", [STOP_FAILURE] = "failure",
};

static void build_free(gpointer data)
{
    Build *build = data;
    g_free(build->name);
    g_free(build->executable);
    g_free(build->implementation);
    g_free(build->version);
    g_free(build->abi);
    g_free(build->compiler);
    g_free(build->linkage);
    g_free(build);
}

static void sampling_free(gpointer data)
{
    Sampling *sampling = data;
    g_free(sampling->name);
    g_free(sampling);
}

static void gate_free(gpointer data)
{
    Gate *gate = data;
    g_free(gate->metric);
    g_free(gate);
}

Result *result_new()
{
    Result *result = g_new(Result, 1);
    *result = (Result){
        .arms = g_ptr_array_new_with_free_func((GDestroyNotify)arm_free),
        .findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free),
        .labels = texts_new(),
        .seed = NO_SEED,
        .complete = TRUE,
        .paired = TRUE,
        .sampling = named_list_new(sampling_free),
        .gates = named_list_new(gate_free),
        .counters = texts_new(),
        .unavailable = texts_new(),
        .builds = named_list_new(build_free),
        .scenarios = texts_new(),
    };
    return result;
}

void result_free(Result *result)
{
    g_ptr_array_unref(result->arms);
    g_ptr_array_unref(result->findings);
    g_clear_pointer(&result->advice, g_ptr_array_unref);
    g_clear_pointer(&result->bisection, bisection_free);
    g_free(result->verb);
    g_free(result->startbench);
    g_free(result->created);
    g_free(result->host.cpu);
    g_free(result->host.machine);
    g_free(result->host.kernel);
    named_list_free(result->labels);
    named_list_free(result->sampling);
    named_list_free(result->gates);
    named_list_free(result->counters);
    named_list_free(result->unavailable);
    named_list_free(result->builds);
    named_list_free(result->scenarios);
    g_free(result->base_strategy);
    g_free(result);
}

Arm *result_add_arm(Result *result, const char *name)
{
    Arm *arm = arm_new(name);
    g_ptr_array_add(result->arms, arm);
    return arm;
}

Result *result_of_stand_ins(const GPtrArray *arms)
{
    Result *result = result_new();
    FOR_EACH (const Arm, arm, arms)
        result_add_arm(result, arm->name);
    return result;
}

Build *result_add_build(Result *result, const char *name)
{
    Build *build = g_new0(Build, 1);
    build->name = g_utf8_make_valid(name, -1);
    return named_list_add(result->builds, build);
}

void result_set_gate(Result *result, const char *metric, double limit)
{
    Gate *gate = named_list_find(result->gates, metric);
    if (!gate) {
        gate = g_new(Gate, 1);
        gate->metric = g_strdup(metric);
        named_list_add(result->gates, gate);
    }
    gate->limit = limit;
}

void result_take_arms(Result *result, Result *from)
{
    while (from->arms->len)
        g_ptr_array_add(result->arms, g_ptr_array_steal_index(from->arms, 0));
    FOR_EACH (const Sampling, each, from->sampling->items)
        result_set_sampling(result, each->name, each->pinned, each->stopped);
    FOR_EACH (const NamedText, each, from->counters->items)
        texts_set(result->counters, each->name, each->text);
    result->seed = from->seed;
    result->expected_exit = from->expected_exit;
    result->input = from->input;
    result->tty = from->tty;
}

void result_begin_advice(Result *result)
{
    result->advice = g_ptr_array_new_with_free_func((GDestroyNotify)advice_free);
}

const Finding *result_find_finding(const Result *result, FindingCode code)
{
    FOR_EACH (const Finding, finding, result->findings)
        if (finding->code == code)
            return finding;
    return nullptr;
}

void result_copy_gates(Result *result, const Result *from)
{
    FOR_EACH (const Gate, gate, from->gates->items)
        result_set_gate(result, gate->metric, gate->limit);
    result->one_sided = from->one_sided;
    result->gated_commands = from->gated_commands;
}

void result_set_sampling(Result *result, const char *scenario, gboolean pinned, StopReason stopped)
{
    const char *name = scenario ? scenario : COMMANDS_SAMPLING;
    Sampling *sampling = named_list_find(result->sampling, name);
    if (!sampling) {
        sampling = g_new(Sampling, 1);
        sampling->name = g_strdup(name);
        named_list_add(result->sampling, sampling);
    }
    sampling->pinned = pinned;
    sampling->stopped = stopped;
}

const Sampling *result_sampling(const Result *result, const char *scenario)
{
    return named_list_find(result->sampling, scenario ? scenario : COMMANDS_SAMPLING);
}

void result_add_finding_of(Result *result, FindingCode code, const char *const *values)
{
    g_autoptr(Finding) finding = finding_new(code, values);
    FOR_EACH (const Finding, known, result->findings)
        if (finding_equal(known, finding))
            return;
    g_ptr_array_add(result->findings, g_steal_pointer(&finding));
}

gboolean result_is_matrix(const Result *result)
{
    if (!result->arms->len)
        return FALSE;
    const Arm *first = result->arms->pdata[0];
    return first->python != nullptr;
}

gboolean result_forbids(const Result *result)
{
    FOR_EACH (const Arm, arm, result->arms)
        if (arm->forbidden)
            return TRUE;
    return FALSE;
}

gboolean result_is_check(const Result *result)
{
    return named_list_length(result->gates) || result->gated_commands || result_forbids(result);
}

static void group_free(gpointer group)
{
    g_ptr_array_unref(((Result *)group)->arms);
    g_free(group);
}

GPtrArray *result_groups(const Result *result)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    if (!result->gated_commands || result_is_matrix(result) || result->advice || result->bisection)
        return groups;
    Result *group = nullptr;
    const Arm *previous = nullptr;
    FOR_EACH (Arm, arm, result->arms) {
        if (!previous || previous->group != arm->group) {
            group = g_memdup2(result, sizeof *result);
            group->arms = g_ptr_array_new();
            group->complete = TRUE;
            g_ptr_array_add(groups, group);
        }
        g_ptr_array_add(group->arms, arm);
        previous = arm;
    }
    /* A group is complete, and so has no groups of its own. */
    if (groups->len == 1 && result->complete)
        g_ptr_array_set_size(groups, 0);
    return groups;
}

const Arm *result_first_failure(const Result *result)
{
    FOR_EACH (const Arm, arm, result->arms)
        if (arm->status == ARM_FAILED)
            return arm;
    return nullptr;
}

gboolean result_has_failure(const Result *result)
{
    return result_first_failure(result) != nullptr;
}

GStrv result_series_names(const Result *result)
{
    g_autoptr(UniqueNames) unique = unique_names_new(" #");
    GStrv names = g_new0(char *, result->arms->len + 1);
    for (guint i = 0; i < result->arms->len; i++) {
        g_autofree char *stable = arm_stable_name(result->arms->pdata[i]);
        names[i] = unique_names_claim(unique, stable);
    }
    return names;
}
