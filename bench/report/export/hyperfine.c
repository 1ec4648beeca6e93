/* The JSON of hyperfine 1.x, in seconds. */
#include "format.h"

/* jansson makes no value of a NAN, and sets no key for no value. */
static void set_seconds(json_t *entry, const char *key, double ns)
{
    json_object_set_new(entry, key, json_real(ns / 1e9));
}

static void set_mean(json_t *entry, const char *key, const MetricFigures *figures)
{
    if (figures)
        set_seconds(entry, key, figures->moments.mean);
}

static void set_runs(json_t *entry, const Series *wall, int exit_status)
{
    json_t *times = json_array(), *codes = json_array();
    for (guint i = 0; i < wall->values->len; i++) {
        json_array_append_new(times, json_real((double)series_values(wall)[i] / 1e9));
        /* Any other status would have failed the arm. */
        json_array_append_new(codes, json_integer(exit_status));
    }
    json_object_set_new(entry, "times", times);
    json_object_set_new(entry, "exit_codes", codes);
}

static json_t *describe(const Export *export, const Arm *arm)
{
    const Series *wall = arm_series(arm, METRIC_WALL);
    Moments moments = analysis_metric(export->analysis, arm, METRIC_WALL)->moments;
    json_t *entry = json_pack("{ss}", "command", export_name(export, arm));
    set_seconds(entry, "mean", moments.mean);
    set_seconds(entry, "stddev", moments.deviation);
    set_seconds(entry, "median", analysis_median(export->analysis, arm, METRIC_WALL).value);
    set_mean(entry, "user", analysis_metric(export->analysis, arm, METRIC_USER));
    set_mean(entry, "system", analysis_metric(export->analysis, arm, METRIC_SYSTEM));
    set_seconds(entry, "min", moments.min);
    set_seconds(entry, "max", moments.max);
    set_runs(entry, wall, export->analysis->result->expected_exit);
    return entry;
}

static gboolean write_hyperfine(const Export *export, GString *out, GError **error)
{
    json_t *entries = json_array();
    FOR_EACH (const Arm, arm, export->arms)
        json_array_append_new(entries, describe(export, arm));
    return export_json(json_pack("{so}", "results", entries), out, error);
}

const Format format_hyperfine = {.name = "hyperfine", .write = write_hyperfine};
