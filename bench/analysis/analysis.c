#include "analysis.h"

static void arm_figures_free(gpointer data)
{
    ArmFigures *figures = data;
    named_list_free(figures->metrics);
    g_array_unref(figures->phases);
    g_free(figures);
}

static MetricFigures *metric_figures_new(const Series *series)
{
    const gint64 *values = series_values(series);
    MetricFigures *figures = g_new(MetricFigures, 1);
    *figures = (MetricFigures){
        .metric = series->metric,
        .median = estimate_level(values, series->values->len, DEFAULT_ALPHA),
        .moments = moments_of(values, series->values->len),
    };
    return figures;
}

static void add_arm(Analysis *analysis, const Arm *arm)
{
    guint index = analysis->arms->len;
    ArmFigures *figures = g_new(ArmFigures, 1);
    *figures = (ArmFigures){
        .arm = arm,
        .index = index,
        .series_name = analysis->series_names[index],
        .metrics = named_list_new(g_free),
        .phases = arm_phases(arm, analysis->result->counters),
    };
    FOR_EACH (const Series, series, arm->series)
        if (series->values->len)
            named_list_add(figures->metrics, metric_figures_new(series));
    if (arm_rounds(arm))
        figures->distribution =
            distribution_of(series_values(arm_series(arm, METRIC_WALL)), arm_rounds(arm));
    g_ptr_array_add(analysis->arms, figures);
    g_hash_table_insert(analysis->by_arm, (Arm *)arm, figures);
}

static void keep_axis(GPtrArray *comparisons, const char *name)
{
    for (guint i = comparisons->len; i-- > 0;) {
        const Comparison *comparison = comparisons->pdata[i];
        if (comparison->axis != AXIS_COMMAND && !g_str_equal(name, axis_name(comparison->axis)))
            g_ptr_array_remove_index(comparisons, i);
    }
}

static Verdict verdict_of_result(const Analysis *analysis)
{
    const Result *result = analysis->result;
    if (!result_is_check(result))
        return VERDICT_INCONCLUSIVE;
    if (analysis->selection.metric)
        return check_verdict(result);
    return verdict_of_gates(result, analysis->comparisons);
}

Analysis *analysis_new(const Result *result, const Selection *selection)
{
    Analysis *analysis = g_new(Analysis, 1);
    *analysis = (Analysis){
        .result = result,
        .arms = g_ptr_array_new_with_free_func(arm_figures_free),
        .why = why_new(result),
        .stages = stages_new(result),
        .savings = result->advice ? savings_rank(result) : nullptr,
        .groups = g_ptr_array_new_with_free_func((GDestroyNotify)analysis_free),
        .group_results = result_groups(result),
        .series_names = result_series_names(result),
        .by_arm = g_hash_table_new(nullptr, nullptr),
    };
    analysis->blame = blame_new(result, analysis->why);
    if (selection)
        analysis->selection = *selection;
    FOR_EACH (const Arm, arm, result->arms)
        add_arm(analysis, arm);

    analysis->comparisons = compare_arms(result, analysis->selection.metric);
    analysis->verdict = verdict_of_result(analysis);
    if (analysis->selection.by)
        keep_axis(analysis->comparisons, analysis->selection.by);
    FOR_EACH (Comparison, comparison, analysis->comparisons)
        comparison_add_difference(comparison);
    FOR_EACH (const Result, group, analysis->group_results)
        g_ptr_array_add(analysis->groups, analysis_new(group, selection));
    return analysis;
}

void analysis_free(Analysis *analysis)
{
    g_hash_table_unref(analysis->by_arm);
    g_ptr_array_unref(analysis->arms);
    g_ptr_array_unref(analysis->comparisons);
    g_clear_pointer(&analysis->why, why_free);
    g_clear_pointer(&analysis->savings, g_ptr_array_unref);
    g_clear_pointer(&analysis->stages, stages_free);
    g_clear_pointer(&analysis->blame, blame_free);
    g_ptr_array_unref(analysis->groups);
    g_ptr_array_unref(analysis->group_results);
    g_strfreev(analysis->series_names);
    g_free(analysis);
}

const ArmFigures *analysis_arm(const Analysis *analysis, const Arm *arm)
{
    return g_hash_table_lookup(analysis->by_arm, arm);
}

const MetricFigures *analysis_metric(const Analysis *analysis, const Arm *arm, const char *metric)
{
    return named_list_find(analysis_arm(analysis, arm)->metrics, metric);
}

Estimate analysis_median(const Analysis *analysis, const Arm *arm, const char *metric)
{
    const MetricFigures *figures = analysis_metric(analysis, arm, metric);
    return figures ? figures->median : (Estimate){};
}
