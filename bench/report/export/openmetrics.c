/* Gauges in the text that Prometheus and OpenMetrics share. No sample has a timestamp, for which
 * node_exporter would skip the file, and the commit is no label, which would start new series. */
#include "format.h"

#include <math.h>

typedef struct {
    const char *metric; /* nullptr for all that have no family of their own */
    const char *stem, *unit, *help;
    double divisor;
} Family;

static const Family levels[] = {
    {METRIC_WALL, "wall", "_seconds", "Time from start to exit", 1e9},
    {METRIC_USER, "user", "_seconds", "Processor time in user mode", 1e9},
    {METRIC_SYSTEM, "system", "_seconds", "Processor time in the kernel", 1e9},
    {METRIC_PEAK_RSS, "peak_rss", "_bytes", "Peak resident memory", 1},
    /* Users choose the events, and their names need not be valid as a family's. */
    {nullptr, "events", "", "Events in one start", 1},
};
static const Family ratios = {nullptr, "change", "_ratio", "An arm divided by its base", 1};

static const Family *family_of(const char *metric)
{
    const Family *family = levels;
    while (family->metric && !g_str_equal(family->metric, metric))
        family++;
    return family;
}

/* The format has no escape for a carriage return, which many readers take for a line's end. */
static char *spell(const Arm *arm)
{
    g_autofree char *name = arm_stable_name(arm);
    GString *text = g_string_new(name);
    g_string_replace(text, "\r", "\\x0d", 0);
    return g_string_free(text, FALSE);
}

static void append_label(GString *labels, const char *key, const char *value)
{
    if (!value)
        return;
    g_autoptr(GString) text = g_string_new(value);
    g_string_replace(text, "\\", "\\\\", 0);
    g_string_replace(text, "\"", "\\\"", 0);
    g_string_replace(text, "\n", "\\n", 0);
    g_string_append_printf(labels, "%s%s=\"%s\"", labels->len ? "," : "", key, text->str);
}

static GString *labels_of(const Export *export, const Arm *arm)
{
    GString *labels = g_string_new(nullptr);
    append_label(labels, "series", export_name(export, arm));
    append_label(labels, "python", arm->python_series);
    append_label(labels, "scenario", arm->scenario);
    append_label(labels, "strategy", arm->strategy);
    return labels;
}

/* A family's samples must be adjacent, so each gathers its text under its name in `texts`. */
static void add_sample(json_t *texts, const Family *family, const char *bound, const char *meaning,
                       const GString *labels, double value)
{
    if (!isfinite(value))
        return;
    g_autofree char *name = g_strconcat("startbench_", family->stem, bound, family->unit, nullptr);
    if (!json_object_get(texts, name))
        json_object_set_new(texts, name,
                            json_pack("[o]", json_sprintf("# HELP %s %s: %s.\n# TYPE %s gauge\n",
                                                          name, family->help, meaning, name)));
    json_array_append_new(
        json_object_get(texts, name),
        json_sprintf("%s{%s} %.15g\n", name, labels->str, value / family->divisor));
}

static void add_estimate(json_t *texts, const Family *family, const GString *labels,
                         Estimate estimate)
{
    add_sample(texts, family, "", "the median", labels, estimate.value);
    add_sample(texts, family, "_low", "the low end of the interval", labels, estimate.low);
    add_sample(texts, family, "_high", "the high end of the interval", labels, estimate.high);
}

static void add_level(const Export *export, json_t *texts, const Arm *arm, const char *metric)
{
    const Family *family = family_of(metric);
    g_autoptr(GString) labels = labels_of(export, arm);
    append_label(labels, "event", family->metric ? nullptr : metric);
    add_estimate(texts, family, labels, analysis_median(export->analysis, arm, metric));
}

static void add_ratio(const Export *export, json_t *texts, const Comparison *comparison)
{
    g_autoptr(GString) labels = labels_of(export, comparison->arm);
    append_label(labels, "base", export_name(export, comparison->base));
    append_label(labels, "metric", comparison->metric);
    add_estimate(texts, &ratios, labels, comparison->ratio);
}

static gboolean write_openmetrics(const Export *export, GString *out, GError **error)
{
    g_autoptr(json_t) texts = json_object();
    FOR_EACH (const Arm, arm, export->arms)
        FOR_EACH (const Series, series, arm->series)
            if (export_is_whole(series->metric))
                add_level(export, texts, arm, series->metric);
    FOR_EACH (const Comparison, each, export->analysis->comparisons)
        add_ratio(export, texts, each);
    const char *name;
    json_t *lines;
    json_object_foreach (texts, name, lines)
        for (size_t i = 0; i < json_array_size(lines); i++)
            g_string_append(out, json_string_value(json_array_get(lines, i)));
    g_string_append(out, "# EOF\n");
    return TRUE;
}

const Format format_openmetrics = {
    .name = "openmetrics", .write = write_openmetrics, .spell = spell};
