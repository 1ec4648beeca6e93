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

static Estimate median_ratio(const Comparison *comparison, const Series *under, const Series *over,
                             double alpha)
{
    guint under_count = under->values->len, over_count = over->values->len;
    Estimate ratio;
    if (comparison->paired)
        ratio = estimate_paired_ratio(series_values(under), series_values(over),
                                      MIN(under_count, over_count), alpha);
    else
        ratio = estimate_unpaired_ratio(series_values(under), under_count, series_values(over),
                                        over_count, alpha);
    /* A simulation that gives the same count twice has no noise to allow for. */
    if (g_str_equal(over->metric, METRIC_SIMULATED) && is_constant(under) && is_constant(over))
        ratio.low = ratio.high = ratio.value;
    return ratio;
}

/* A median is blind to a minority of slow starts, which a user still waits for. */
static void weigh_mean(Comparison *comparison, const Series *under, const Series *over,
                       double alpha)
{
    comparison->mean = estimate_mean_ratio(series_values(under), series_values(over),
                                           comparison->ratio.count, alpha * MEAN_ALPHA_SHARE);
    Verdict by_median = comparison->verdict;
    if (comparison->limit > 0)
        comparison->verdict =
            verdict_of_gate_with_mean(by_median, comparison->mean, comparison->limit);
    else
        comparison->verdict = verdict_of_change_with_mean(by_median, comparison->mean);
    comparison->by_mean = comparison->verdict != by_median;
}

static void add(const Search *search, const Arm *base, const Arm *arm, Axis axis)
{
    const Series *under = base ? arm_series(base, search->metric) : NULL;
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
    };
    comparison->ratio = median_ratio(comparison, under, over, search->alpha);
    gboolean is_gate = search->limit > 0;
    if (is_gate)
        comparison->verdict = verdict_of_gate(comparison->ratio, search->limit);
    else
        comparison->verdict = verdict_of_change(comparison->ratio);
    if (comparison->paired && (is_gate || axis == AXIS_COMMAND))
        weigh_mean(comparison, under, over, search->alpha);
    g_ptr_array_add(search->found, comparison);
}

void comparison_add_difference(Comparison *comparison)
{
    if (!comparison->paired)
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
}

static void add_all(const Search *search)
{
    const Arm *first = search->result->arms->pdata[0];
    if (result_is_matrix(search->result)) {
        add_matrix(search);
        return;
    }
    FOR_EACH (const Arm, arm, search->result->arms)
        add(search, first, arm, AXIS_COMMAND);
}

static Search search_for(const Result *result, const char *scenario, const char *metric)
{
    return (Search){
        .result = result,
        .scenario = scenario,
        .metric = metric ? metric : METRIC_WALL,
        .alpha = DEFAULT_ALPHA,
        .found = g_ptr_array_new_with_free_func(g_free),
    };
}

/* Any one gate can fail the check, so they share its error rate (Bonferroni). */
static double alpha_of_each(const Result *result)
{
    guint gates = named_list_length(result->gates);
    if (!gates)
        return DEFAULT_ALPHA;
    guint compared_arms = MAX(result->arms->len, 2) - 1;
    return DEFAULT_ALPHA / (gates * compared_arms);
}

guint least_rounds_for_verdict(const Result *result)
{
    return interval_least_count(alpha_of_each(result));
}

static GPtrArray *compare(const Result *result, const char *scenario, const char *metric)
{
    Search search = search_for(result, scenario, metric);
    const GPtrArray *gates = result->gates->items;
    if (metric || !gates->len) {
        add_all(&search);
        return search.found;
    }
    search.alpha = alpha_of_each(result);
    FOR_EACH (const Gate, gate, gates) {
        search.metric = gate->metric;
        search.limit = gate->limit;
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
    Search search = search_for(result, NULL, metric);
    g_auto(GStrv) base_names = result_series_names(base), names = result_series_names(result);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < base->arms->len; i++)
        g_hash_table_insert(by_name, base_names[i], base->arms->pdata[i]);
    for (guint i = 0; i < result->arms->len; i++)
        add(&search, g_hash_table_lookup(by_name, names[i]), result->arms->pdata[i], AXIS_FILE);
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

Verdict verdict_of_gates(const Result *result, const GPtrArray *comparisons)
{
    Verdict verdict = gates_verdict(comparisons);
    gboolean all_measured = comparisons->len >= named_list_length(result->gates);
    if (verdict == VERDICT_PASS && !all_measured)
        return VERDICT_INCONCLUSIVE;
    return verdict;
}

Verdict check_verdict(const Result *result)
{
    g_autoptr(GPtrArray) comparisons = compare_arms(result, NULL);
    return verdict_of_gates(result, comparisons);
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
    if (named_list_length(result->gates))
        return !comparisons->len || gates_verdict(comparisons) != VERDICT_INCONCLUSIVE;
    FOR_EACH (const Comparison, comparison, comparisons)
        if (comparison->verdict == VERDICT_INCONCLUSIVE || !change_is_precise(comparison->ratio))
            return FALSE;
    return comparisons->len || levels_are_settled(result, scenario);
}
