#include "summary.h"

#include "../analysis/modules.h"
#include "../result/write.h"
#include "advice.h"
#include "blame.h"
#include "check.h"
#include "estimate_json.h"
#include "sentences.h"
#include "stages.h"
#include "why/why.h"

static json_t *modules_json(const Arm *with, const Arm *without)
{
    json_t *list = json_array();
    g_autoptr(GPtrArray) names = modules_only_in(with, without);
    FOR_EACH (const char, name, names) {
        json_t *object = json_object();
        json_set_text(object, "name", name);
        json_set_text(object, "importer", module_importer(with, name));
        json_array_append_new(list, object);
    }
    return list;
}

static void set_mean(json_t *object, const Comparison *comparison)
{
    json_set_real(object, "mean_ratio", comparison->mean.ratio.value);
    json_set_real(object, "mean_low", comparison->mean.ratio.low);
    json_set_real(object, "mean_high", comparison->mean.ratio.high);
    json_set_text(object, "decided_by", comparison->by_mean ? "mean" : "median");
}

static json_t *comparison_json(const Comparison *comparison)
{
    const Arm *base = comparison->base, *arm = comparison->arm;
    json_t *object = json_object();
    json_set_text(object, "base", base->name);
    json_set_text(object, "arm", arm->name);
    json_set_text(object, "metric", comparison->metric);
    json_set_estimate(object, "ratio", comparison->ratio);
    json_set_integer(object, "rounds", (gint64)comparison->ratio.count);
    json_set_text(object, "verdict", verdict_name(comparison->verdict));
    json_set_text(object, "by", axis_name(comparison->axis));
    json_set_boolean(object, "paired", comparison->paired);
    if (comparison->is_unlike)
        json_set_boolean(object, "unlike", TRUE);
    if (comparison->is_superseded)
        json_set_boolean(object, "superseded", TRUE);
    if (comparison->is_shared)
        json_set_boolean(object, "shared", TRUE);
    if (comparison->difference.count) {
        json_t *difference = json_object();
        json_set_estimate(difference, "median", comparison->difference);
        json_object_set_new(object, "difference", difference);
    }
    if (comparison->mean.ratio.count)
        set_mean(object, comparison);
    if (comparison->axis == AXIS_COMMAND && modules_are_known(base, arm)) {
        json_object_set_new(object, "modules_added", modules_json(arm, base));
        json_object_set_new(object, "modules_removed", modules_json(base, arm));
    }
    if (comparison->limit > 0)
        json_set_real(object, "limit", comparison->limit);
    return object;
}

static json_t *medians_json(const ArmFigures *figures)
{
    json_t *object = json_object();
    FOR_EACH (const MetricFigures, each, figures->metrics->items) {
        if (g_str_has_prefix(each->metric, METRIC_PHASE_PREFIX))
            continue;
        json_t *level = json_object();
        json_set_estimate(level, "median", each->median);
        json_object_set_new(object, each->metric, level);
    }
    return object;
}

static json_t *phases_json(const ArmFigures *figures, const NamedList *counters)
{
    const GArray *phases = figures->phases;
    json_t *list = json_array();
    for (guint i = 0; i < phases->len; i++) {
        const PhaseShare *phase = &g_array_index(phases, PhaseShare, i);
        json_t *object = json_object();
        json_set_text(object, "name", phase->name);
        json_set_real(object, "ns", phase->ns);
        json_set_real(object, "faults", phase->faults);
        json_t *counts = json_object();
        for (guint k = 0; k < phase->counts->len; k++) {
            const NamedText *counter = counters->items->pdata[k];
            json_set_real(counts, counter->name, g_array_index(phase->counts, double, k));
        }
        json_object_set_new(object, "counts", counts);
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *arm_json(const ArmFigures *figures, const NamedList *counters)
{
    const Arm *arm = figures->arm;
    g_autofree char *series = arm_stable_name(arm);
    json_t *object = json_object();
    json_set_text(object, "name", arm->name);
    json_set_text(object, "series", series);
    json_set_text(object, "python", arm->python);
    json_set_text(object, "scenario", arm->scenario);
    json_set_text(object, "strategy", arm->strategy);
    json_set_text(object, "status", arm_status_names[arm->status]);
    json_set_text(object, "reason", arm->reason);
    json_set_integer(object, "rounds", arm_rounds(arm));
    if (arm->shared_ns->len)
        json_set_integer(object, "shared_rounds", arm->shared_ns->len);
    json_object_set_new(object, "metrics", medians_json(figures));
    if (figures->phases->len)
        json_object_set_new(object, "phases", phases_json(figures, counters));
    return object;
}

json_t *summary_new()
{
    json_t *summary = json_object();
    json_object_set_new(summary, "comparisons", json_array());
    json_object_set_new(summary, "arms", json_array());
    json_object_set_new(summary, "warnings", json_array());
    return summary;
}

static json_t *find_or_add_list(json_t *summary, const char *key)
{
    if (!json_object_get(summary, key))
        json_object_set_new(summary, key, json_array());
    return json_object_get(summary, key);
}

/* Steals `object`. `path` may be nullptr. */
static void append(json_t *summary, const char *key, json_t *object, const char *path)
{
    json_set_text(object, "file", path);
    json_array_append_new(find_or_add_list(summary, key), object);
}

static void add_why(json_t *summary, const Why *why, const char *path)
{
    find_or_add_list(summary, "causes");
    g_autoptr(json_t) causes = why_causes_to_json(why);
    for (size_t i = 0; i < json_array_size(causes); i++)
        append(summary, "causes", json_incref(json_array_get(causes, i)), path);
    json_object_set_new(summary, "why", why_to_json(why));
}

static void add_causes_of_group(json_t *summary, const Analysis *group, const char *path)
{
    g_autoptr(json_t) causes = group->why ? why_causes_to_json(group->why) : nullptr;
    size_t i;
    json_t *cause;
    json_array_foreach (causes, i, cause) {
        json_set_text(cause, "command", check_command(group)->name);
        append(summary, "causes", json_incref(cause), path);
    }
}

static void add_forbidden(json_t *summary, const Arm *arm, const char *path)
{
    FOR_EACH (const Forbidden, forbidden, arm->forbidden) {
        json_t *object = forbidden_to_json(forbidden);
        json_set_text(object, "command", arm->name);
        json_set_boolean(object, "loaded", forbidden->chain->len > 0);
        append(summary, "forbidden", object, path);
    }
}

static void list_file(json_t *summary, const Analysis *analysis, const char *path)
{
    g_autofree char *host = host_name(&analysis->result->host);
    json_t *object = json_object();
    json_set_text(object, "host", host);
    if (analysis->why)
        json_object_set_new(object, "why", why_to_json(analysis->why));
    append(summary, "files", object, path);
}

void summary_add_file(json_t *summary, const Analysis *analysis, const char *path)
{
    FOR_EACH (const Comparison, comparison, analysis->comparisons)
        append(summary, "comparisons", comparison_json(comparison), path);
    FOR_EACH (const ArmFigures, figures, analysis->arms)
        append(summary, "arms", arm_json(figures, analysis->result->counters), path);
    if (analysis->why)
        add_why(summary, analysis->why, path);
    FOR_EACH (const Analysis, group, analysis->groups)
        add_causes_of_group(summary, group, path);
    FOR_EACH (const Arm, arm, analysis->result->arms)
        if (arm->forbidden)
            add_forbidden(summary, arm, path);
    if (!path && result_is_check(analysis->result) && !analysis->blame)
        json_set_text(summary, "verdict", check_outcome(analysis));
    if (analysis->stages)
        json_object_set_new(summary, "stages", stages_to_json(analysis->stages));
    if (analysis->savings && !analysis->selection.metric)
        advice_summarize(analysis, summary);
    if (analysis->blame && !analysis->selection.metric)
        blame_summarize(analysis, summary);
    if (path)
        list_file(summary, analysis, path);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    sentences_of_warnings(analysis->result, warnings);
    FOR_EACH (const char, warning, warnings)
        json_array_append_new(json_object_get(summary, "warnings"), json_text(warning));
}

json_t *summary_of(const Analysis *analysis)
{
    json_t *summary = summary_new();
    summary_add_file(summary, analysis, nullptr);
    return summary;
}

void summary_add_contrast(json_t *summary, const Contrast *contrast, const char *path)
{
    json_t *object = json_object();
    json_set_text(object, "contrast", contrast->expression);
    json_set_estimate(object, "median", contrast->median);
    json_set_integer(object, "rounds", (gint64)contrast->median.count);
    json_set_real(object, "confidence", 1 - contrast->alpha);
    append(summary, "contrasts", object, path);
}

void summary_add_across(json_t *summary, const Across *across, const char *path)
{
    FOR_EACH (const Comparison, comparison, across->comparisons) {
        json_t *object = comparison_json(comparison);
        if (across->host) {
            const char *hosts[] = {across->base_host, across->host, nullptr};
            json_object_set_new(object, "hosts", json_text_array(hosts));
        }
        append(summary, "comparisons", object, path);
    }
    g_autofree char *warning = sentence_of_hosts(across);
    if (warning)
        json_array_append_new(json_object_get(summary, "warnings"), json_text(warning));
}
