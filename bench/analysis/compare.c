#include "compare.h"

#include "check.h"
#include "judge.h"

typedef struct {
    const Result *result;
    const char *scenario; /* if set, the others are left out */
    const char *metric;
    double limit;
    Strictness strictness;
    GPtrArray *found;
} Search;

const char *axis_name(Axis axis)
{
    static const char *const names[] = {"strategy", "python", "command", "file"};
    return names[axis];
}

gboolean arm_pays_for_unused_deep_freeze(const Arm *arm)
{
    return arm->python && arm->strategy && !g_str_equal(arm->strategy, "stock") &&
           !g_str_equal(arm->strategy, "native") &&
           (g_str_has_prefix(arm->python, "3.11.") || g_str_has_prefix(arm->python, "3.12."));
}

static void add(const Search *search, const Arm *base, const Arm *arm, Axis axis)
{
    const Series *under = base ? arm_series(base, search->metric) : nullptr;
    const Series *over = arm_series(arm, search->metric);
    if (base == arm || !under || !over)
        return;
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){
        .base = base,
        .arm = arm,
        .axis = axis,
        .metric = over->metric,
        .paired = axis != AXIS_FILE && search->result->paired,
        .limit = search->limit,
        .is_unlike = axis == AXIS_PYTHON &&
                     arm_pays_for_unused_deep_freeze(base) != arm_pays_for_unused_deep_freeze(arm),
    };
    judge(comparison, search->result, search->strictness);
    g_ptr_array_add(search->found, comparison);
}

void comparison_add_difference(Comparison *comparison)
{
    if (!comparison->paired || comparison->is_shared)
        return;
    const Series *under = arm_series(comparison->base, comparison->metric);
    const Series *over = arm_series(comparison->arm, comparison->metric);
    comparison->difference = estimate_paired_difference(series_values(under), series_values(over),
                                                        comparison->ratio.count, DEFAULT_ALPHA);
}

static guint hash_of_cell(gconstpointer key)
{
    const Arm *arm = key;
    return g_str_hash(arm->scenario) * 31 + g_str_hash(arm->python);
}

static gboolean in_same_cell(gconstpointer left, gconstpointer right)
{
    const Arm *one = left, *other = right;
    return g_str_equal(one->scenario, other->scenario) && g_str_equal(one->python, other->python);
}

static guint hash_of_row(gconstpointer key)
{
    const Arm *arm = key;
    return g_str_hash(arm->scenario) * 31 + g_str_hash(arm->strategy);
}

static gboolean in_same_row(gconstpointer left, gconstpointer right)
{
    const Arm *one = left, *other = right;
    return g_str_equal(one->scenario, other->scenario) &&
           g_str_equal(one->strategy, other->strategy);
}

/* The base of a cell is the named strategy if it was measured, and otherwise the first that was.
 * That of a row is the first python. */
static void add_matrix(const Search *search)
{
    const char *named = search->result->base_strategy;
    g_autoptr(GHashTable) cells = g_hash_table_new(hash_of_cell, in_same_cell);
    g_autoptr(GHashTable) rows = g_hash_table_new(hash_of_row, in_same_row);
    g_autoptr(GPtrArray) arms = g_ptr_array_new();
    FOR_EACH (Arm, arm, search->result->arms) {
        if (arm->status != ARM_OK ||
            (search->scenario && !g_str_equal(search->scenario, arm->scenario)))
            continue;
        g_ptr_array_add(arms, arm);
        if (!g_hash_table_contains(cells, arm) || g_strcmp0(arm->strategy, named) == 0)
            g_hash_table_add(cells, arm);
        if (!g_hash_table_contains(rows, arm))
            g_hash_table_add(rows, arm);
    }
    FOR_EACH (const Arm, arm, arms) {
        add(search, g_hash_table_lookup(cells, arm), arm, AXIS_STRATEGY);
        add(search, g_hash_table_lookup(rows, arm), arm, AXIS_PYTHON);
    }
    gboolean has_stock = FALSE;
    FOR_EACH (const Comparison, each, search->found)
        has_stock |= each->axis == AXIS_PYTHON && g_str_equal(each->arm->strategy, "stock");
    FOR_EACH (Comparison, each, search->found)
        each->is_superseded = each->is_unlike && has_stock;
}

static void add_all(const Search *search)
{
    const Arm *first = search->result->arms->pdata[0];
    if (result_is_matrix(search->result)) {
        add_matrix(search);
        return;
    }
    const Arm *previous = nullptr;
    FOR_EACH (const Arm, arm, search->result->arms) {
        if (!search->result->advice)
            add(search, first, arm, AXIS_COMMAND);
        else if (arm->is_patched)
            add(search, previous, arm, AXIS_COMMAND);
        previous = arm;
    }
}

static Search search_for(const Result *result, const char *scenario, const char *metric)
{
    return (Search){
        .result = result,
        .scenario = scenario,
        .metric = metric ? metric : METRIC_WALL,
        .strictness = {.alpha = DEFAULT_ALPHA},
        .found = g_ptr_array_new_with_free_func(g_free),
    };
}

guint count_gates(const Result *result)
{
    guint compared_arms =
        result->gated_commands ? result->gated_commands : MAX(result->arms->len, 2) - 1;
    return named_list_length(result->gates) * compared_arms;
}

guint least_rounds_for_verdict(const Result *result)
{
    guint gates = count_gates(result);
    return gates ? bound_least_count(error_rates_of_gate(gates, ROUNDS_ORDINARY_ALONE).regression)
                 : interval_least_count(DEFAULT_ALPHA);
}

static GPtrArray *compare(const Result *result, const char *scenario, const char *metric)
{
    Search search = search_for(result, scenario, metric);
    g_autoptr(GPtrArray) groups = result_groups(result);
    FOR_EACH (const Result, group, groups)
        g_ptr_array_extend_and_steal(search.found, compare(group, scenario, metric));
    const GPtrArray *gates = result->gates->items;
    if (groups->len || (!metric && result_is_check(result) && !check_needs_times(result)))
        return search.found;
    if (metric || !gates->len) {
        add_all(&search);
        return search.found;
    }
    search.strictness.alpha = DEFAULT_ALPHA / count_gates(result);
    search.strictness.gates = result->one_sided ? count_gates(result) : 0;
    FOR_EACH (const Gate, gate, gates) {
        search.metric = gate->metric;
        search.limit = gate->limit;
        add_all(&search);
    }
    return search.found;
}

GPtrArray *compare_arms(const Result *result, const char *metric)
{
    return compare(result, nullptr, metric);
}

GPtrArray *compare_scenario(const Result *result, const char *scenario)
{
    return compare(result, scenario, nullptr);
}

GPtrArray *compare_files(const Result *base, const Result *result, const char *metric)
{
    Search search = search_for(result, nullptr, metric);
    g_auto(GStrv) base_names = result_series_names(base), names = result_series_names(result);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < base->arms->len; i++)
        g_hash_table_insert(by_name, base_names[i], base->arms->pdata[i]);
    for (guint i = 0; i < result->arms->len; i++)
        add(&search, g_hash_table_lookup(by_name, names[i]), result->arms->pdata[i], AXIS_FILE);
    return search.found;
}
