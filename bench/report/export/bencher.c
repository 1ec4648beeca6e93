/* Bencher Metric Format: benchmarks, each with measures. */
#include "format.h"

#include <math.h>

/* Bencher's own measure of time is "latency", in nanoseconds. */
static void add_measure(json_t *benchmark, const char *metric, const char *suffix,
                        Estimate estimate)
{
    g_autofree char *slug = export_slug(g_str_equal(metric, METRIC_WALL) ? "latency" : metric);
    /* Bencher takes 64 characters for a measure. */
    g_autofree char *wanted = g_strdup_printf("%.54s%s", slug, suffix);
    g_autofree char *name = export_unused_name(benchmark, wanted);
    json_object_set_new(benchmark, name,
                        json_pack("{sf so* so*}", "value", estimate.value, "lower_value",
                                  json_real(estimate.low), "upper_value",
                                  json_real(estimate.high)));
}

static void add_ratio(const Export *export, json_t *root, const Comparison *comparison)
{
    g_autofree char *name = export_ratio_name(export, comparison);
    if (!json_object_get(root, name))
        json_object_set_new(root, name, json_object());
    add_measure(json_object_get(root, name), comparison->metric, "-ratio", comparison->ratio);
}

static gboolean write_bencher(const Export *export, GString *out, GError **error)
{
    json_t *root = json_object();
    FOR_EACH (const Arm, arm, export->arms) {
        json_t *benchmark = json_object();
        FOR_EACH (const Series, series, arm->series)
            if (export_is_tracked(export, series->metric))
                add_measure(benchmark, series->metric, "", arm_level(arm, series->metric));
        json_object_set_new(root, export_name(export, arm), benchmark);
    }
    FOR_EACH (const Comparison, each, export->comparisons)
        if (isfinite(each->ratio.value))
            add_ratio(export, root, each);
    return export_json(root, out, error);
}

const Format format_bencher = {.name = "bencher", .write = write_bencher};
