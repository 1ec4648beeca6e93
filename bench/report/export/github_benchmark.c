/* github-action-benchmark's customSmallerIsBetter: one chart for each name. */
#include "format.h"

#include "../text.h"

#include <math.h>

typedef struct {
    const char *name;
    double size;
} Unit;

static Unit unit_of(const char *metric)
{
    if (g_str_has_suffix(metric, "_ns"))
        return (Unit){"ms", 1e6};
    return g_str_has_suffix(metric, "_bytes") ? (Unit){"MB", 1e6} : (Unit){"count", 1};
}

/* The action copies names into the rows of a Markdown table, which a newline would end. */
static char *spell(const Arm *arm)
{
    g_autofree char *name = arm_stable_name(arm);
    return text_printable(name);
}

typedef struct {
    json_t *list;
    UniqueNames *names;
} Charts;

static void add_chart(Charts *charts, const char *subject, const char *metric, Unit unit,
                      Estimate estimate)
{
    g_autofree char *what = text_printable(text_of_metric(metric));
    g_autofree char *wanted = g_str_equal(metric, METRIC_WALL)
                                  ? g_strdup(subject)
                                  : g_strdup_printf("%s: %s", subject, what);
    g_autofree char *name = unique_names_claim(charts->names, wanted);
    json_t *chart = json_object();
    json_set_text(chart, "name", name);
    json_set_text(chart, "unit", unit.name);
    json_set_real(chart, "value", estimate.value / unit.size);
    if (estimate_is_bounded(estimate)) {
        double low = estimate.low / unit.size, high = estimate.high / unit.size;
        json_object_set_new(chart, "range", json_sprintf("%.6g to %.6g", low, high));
    }
    json_object_set_new(chart, "extra", json_sprintf("median of %zu", estimate.count));
    json_array_append_new(charts->list, chart);
}

static gboolean write_github_benchmark(const Export *export, GString *out, GError **error)
{
    g_autoptr(UniqueNames) names = export_unique_names();
    Charts charts = {.list = json_array(), .names = names};
    FOR_EACH (const Arm, arm, export->arms)
        FOR_EACH (const Series, series, arm->series)
            if (export_is_tracked(export, series->metric))
                add_chart(&charts, export_name(export, arm), series->metric,
                          unit_of(series->metric),
                          analysis_median(export->analysis, arm, series->metric));
    FOR_EACH (const Comparison, each, export->analysis->comparisons) {
        g_autofree char *name = export_ratio_name(export, each);
        if (isfinite(each->ratio.value))
            add_chart(&charts, name, each->metric, (Unit){"ratio", 1}, each->ratio);
    }
    return export_json(charts.list, out, error);
}

const Format format_github_benchmark = {
    .name = "github-benchmark", .write = write_github_benchmark, .spell = spell};
