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

static void add_chart(json_t *charts, const char *subject, const char *metric, Unit unit,
                      Estimate estimate)
{
    g_autofree char *what = text_printable(text_of_metric(metric));
    g_autofree char *wanted = g_str_equal(metric, METRIC_WALL)
                                  ? g_strdup(subject)
                                  : g_strdup_printf("%s: %s", subject, what);
    g_autofree char *name = export_unused_name(charts, wanted);
    json_t *range =
        estimate_is_bounded(estimate)
            ? json_sprintf("%.6g to %.6g", estimate.low / unit.size, estimate.high / unit.size)
            : NULL;
    json_object_set_new(charts, name,
                        json_pack("{ss ss sf so* so}", "name", name, "unit", unit.name, "value",
                                  estimate.value / unit.size, "range", range, "extra",
                                  json_sprintf("median of %zu", estimate.count)));
}

static gboolean write_github_benchmark(const Export *export, GString *out, GError **error)
{
    g_autoptr(json_t) charts = json_object();
    FOR_EACH (const Arm, arm, export->arms)
        FOR_EACH (const Series, series, arm->series)
            if (export_is_tracked(export, series->metric))
                add_chart(charts, export_name(export, arm), series->metric, unit_of(series->metric),
                          arm_level(arm, series->metric));
    FOR_EACH (const Comparison, each, export->comparisons) {
        g_autofree char *name = export_ratio_name(export, each);
        if (isfinite(each->ratio.value))
            add_chart(charts, name, each->metric, (Unit){"ratio", 1}, each->ratio);
    }
    json_t *list = json_array(), *chart;
    const char *name;
    json_object_foreach (charts, name, chart)
        json_array_append(list, chart);
    return export_json(list, out, error);
}

const Format format_github_benchmark = {
    .name = "github-benchmark", .write = write_github_benchmark, .spell = spell};
