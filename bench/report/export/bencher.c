/* Bencher Metric Format: benchmarks, each with measures. */
#include "format.h"

#include <math.h>

typedef struct {
    json_t *root;
    GHashTable *measure_names; /* the UniqueNames of each benchmark, by its object in `root` */
} Benchmarks;

static json_t *find_or_add_benchmark(Benchmarks *benchmarks, const char *name)
{
    json_t *benchmark = json_object_get(benchmarks->root, name);
    if (benchmark)
        return benchmark;
    benchmark = json_object();
    json_object_set_new(benchmarks->root, name, benchmark);
    g_hash_table_insert(benchmarks->measure_names, benchmark, export_unique_names());
    return benchmark;
}

/* Bencher's own measure of time is "latency", in nanoseconds. */
static void add_measure(Benchmarks *benchmarks, const char *subject, const char *metric,
                        const char *suffix, Estimate estimate)
{
    json_t *benchmark = find_or_add_benchmark(benchmarks, subject);
    UniqueNames *names = g_hash_table_lookup(benchmarks->measure_names, benchmark);
    g_autofree char *slug = export_slug(g_str_equal(metric, METRIC_WALL) ? "latency" : metric);
    /* Bencher takes 64 characters for a measure. */
    g_autofree char *wanted = g_strdup_printf("%.54s%s", slug, suffix);
    g_autofree char *name = unique_names_claim(names, wanted);
    json_t *measure = json_object();
    json_set_real(measure, "value", estimate.value);
    json_set_real(measure, "lower_value", estimate.low);
    json_set_real(measure, "upper_value", estimate.high);
    json_object_set_new(benchmark, name, measure);
}

static gboolean write_bencher(const Export *export, GString *out, GError **error)
{
    g_autoptr(GHashTable) measure_names =
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)unique_names_free);
    Benchmarks benchmarks = {.root = json_object(), .measure_names = measure_names};
    FOR_EACH (const Arm, arm, export->arms)
        FOR_EACH (const Series, series, arm->series)
            if (export_is_tracked(export, series->metric))
                add_measure(&benchmarks, export_name(export, arm), series->metric, "",
                            analysis_median(export->analysis, arm, series->metric));
    FOR_EACH (const Comparison, each, export->analysis->comparisons) {
        g_autofree char *name = export_ratio_name(export, each);
        if (isfinite(each->ratio.value))
            add_measure(&benchmarks, name, each->metric, "-ratio", each->ratio);
    }
    return export_json(benchmarks.root, out, error);
}

const Format format_bencher = {.name = "bencher", .write = write_bencher};
