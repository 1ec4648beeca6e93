/* Bencher Metric Format: benchmarks, each with measures. A project on Bencher takes either version
 * 0 or version 1, and refuses the other. */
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

/* The measures of each benchmark, by its name. Decref them. */
static json_t *measures_by_benchmark(const Export *export)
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
    return benchmarks.root;
}

static gboolean write_version_0(const Export *export, GString *out, GError **error)
{
    return export_json(measures_by_benchmark(export), out, error);
}

/* A benchmark is a list of variants. Ours have one, with no parameters, so that a series has the
 * same name in both versions. */
static gboolean write_version_1(const Export *export, GString *out, GError **error)
{
    g_autoptr(json_t) benchmarks = measures_by_benchmark(export);
    json_t *root = json_object();
    const char *name;
    json_t *measures;
    json_object_foreach (benchmarks, name, measures)
        json_object_set_new(root, name, json_pack("[{sO}]", "measures", measures));
    return export_json(root, out, error);
}

const Format format_bencher = {.name = "bencher", .write = write_version_0};
const Format format_bencher_v1 = {.name = "bencher-v1", .write = write_version_1};
