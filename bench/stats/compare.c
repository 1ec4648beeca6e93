#include "compare.h"

typedef struct {
    const Result *result;
    const char *scenario; /* if set, the others are left out */
    const char *metric;
    double alpha, limit;
    GPtrArray *found;
} Search;

const char *axis_name(Axis axis)
{
    static const char *const names[] = {"strategy", "python", "command", "file"};
    return names[axis];
}

static gboolean is_constant(const Series *series)
{
    for (guint i = 1; i < series->values->len; i++)
        if (series_values(series)[i] != series_values(series)[0])
            return FALSE;
    return series->values->len > 1;
}

static void add(const Search *search, const Arm *base, const Arm *arm, Axis axis)
{
    const Series *under = base ? arm_series(base, search->metric) : NULL;
    const Series *over = arm_series(arm, search->metric);
    if (base == arm || !under || !over)
        return;
    guint under_count = under->values->len, over_count = over->values->len;
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){base, arm, axis, over->metric, .limit = search->limit};
    comparison->paired = axis != AXIS_FILE && result_is_paired(search->result);
    comparison->ratio =
        comparison->paired
            ? estimate_paired_ratio(series_values(under), series_values(over),
                                    MIN(under_count, over_count), search->alpha)
            : estimate_unpaired_ratio(series_values(under), under_count, series_values(over),
                                      over_count, search->alpha);
    /* A simulation that gives the same count twice has no noise to allow for. */
    if (g_str_equal(search->metric, METRIC_SIMULATED) && is_constant(under) && is_constant(over))
        comparison->ratio.low = comparison->ratio.high = comparison->ratio.value;
    comparison->verdict = search->limit > 0 ? verdict_of_gate(comparison->ratio, search->limit)
                                            : verdict_of_change(comparison->ratio);
    g_ptr_array_add(search->found, comparison);
}

/* The named base strategy if it was measured, and otherwise the first that was. */
static const Arm *strategy_base(const Result *result, const Arm *arm)
{
    const char *named = json_text_at(result->facts, "base_strategy");
    const Arm *base = NULL;
    FOR_EACH (const Arm, other, result->arms) {
        if (other->status == ARM_OK && g_strcmp0(other->python, arm->python) == 0 &&
            g_str_equal(other->scenario, arm->scenario) &&
            (!base || g_strcmp0(other->strategy, named) == 0))
            base = other;
    }
    return base;
}

static const Arm *python_base(const Result *result, const Arm *arm)
{
    FOR_EACH (const Arm, other, result->arms)
        if (other->status == ARM_OK && g_str_equal(other->strategy, arm->strategy) &&
            g_str_equal(other->scenario, arm->scenario))
            return other;
    return NULL;
}

static void add_all(const Search *search)
{
    const Result *result = search->result;
    FOR_EACH (const Arm, arm, result->arms) {
        if (!arm->python) {
            add(search, result->arms->pdata[0], arm, AXIS_COMMAND);
        } else if (!search->scenario || g_str_equal(search->scenario, arm->scenario)) {
            add(search, strategy_base(result, arm), arm, AXIS_STRATEGY);
            add(search, python_base(result, arm), arm, AXIS_PYTHON);
        }
    }
}

static GPtrArray *compare(const Result *result, const char *scenario, const char *metric)
{
    Search search = {result,        scenario, metric ? metric : METRIC_WALL,
                     DEFAULT_ALPHA, 0,        g_ptr_array_new_with_free_func(g_free)};
    json_t *gates = metric ? NULL : json_object_get(result->facts, "gates"), *limit;
    if (!json_object_size(gates))
        add_all(&search);
    json_object_foreach (gates, search.metric, limit) {
        /* Any one gate can fail the check, so they share its error rate. */
        search.alpha =
            DEFAULT_ALPHA / (double)(json_object_size(gates) * MAX(result->arms->len - 1, 1));
        search.limit = json_number_value(limit);
        add_all(&search);
    }
    return search.found;
}

GPtrArray *compare_arms(const Result *result, const char *metric)
{
    return compare(result, NULL, metric);
}

GPtrArray *compare_files(const Result *base, const Result *result, const char *metric)
{
    Search search = {result,        NULL, metric ? metric : METRIC_WALL,
                     DEFAULT_ALPHA, 0,    g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (Arm, arm, base->arms)
        g_hash_table_insert(by_name, arm_stable_name(arm), arm);
    FOR_EACH (const Arm, arm, result->arms) {
        g_autofree char *name = arm_stable_name(arm);
        add(&search, g_hash_table_lookup(by_name, name), arm, AXIS_FILE);
    }
    return search.found;
}

static Verdict gates_verdict(const GPtrArray *comparisons)
{
    Verdict verdict = comparisons->len ? VERDICT_PASS : VERDICT_INCONCLUSIVE;
    FOR_EACH (const Comparison, comparison, comparisons) {
        if (comparison->verdict == VERDICT_REGRESSION)
            return VERDICT_REGRESSION;
        if (comparison->verdict != VERDICT_PASS)
            verdict = VERDICT_INCONCLUSIVE;
    }
    return verdict;
}

Verdict check_verdict(const Result *result)
{
    g_autoptr(GPtrArray) gates = compare_arms(result, NULL);
    Verdict verdict = gates_verdict(gates);
    gboolean all = gates->len >= json_object_size(json_object_get(result->facts, "gates"));
    return all || verdict == VERDICT_REGRESSION ? verdict : VERDICT_INCONCLUSIVE;
}

/* An arm with nothing to be compared with is sampled until its own median is as precise. */
static gboolean levels_are_settled(const Result *result, const char *scenario)
{
    FOR_EACH (const Arm, arm, result->arms) {
        const Series *wall = arm_series(arm, METRIC_WALL);
        if (!wall || g_strcmp0(arm->scenario, scenario) != 0)
            continue;
        Estimate level = estimate_level(series_values(wall), wall->values->len, DEFAULT_ALPHA);
        if (level.high - level.low > 2 * PRECISION * level.value)
            return FALSE;
    }
    return TRUE;
}

gboolean comparisons_are_settled(const Result *result, const char *scenario)
{
    g_autoptr(GPtrArray) comparisons = compare(result, scenario, NULL);
    if (json_object_get(result->facts, "gates"))
        return !comparisons->len || gates_verdict(comparisons) != VERDICT_INCONCLUSIVE;
    FOR_EACH (const Comparison, comparison, comparisons)
        if (!change_is_settled(comparison->ratio))
            return FALSE;
    return comparisons->len || levels_are_settled(result, scenario);
}
