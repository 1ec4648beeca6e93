#include "summary.h"

#include "../analysis/modules.h"
#include "../analysis/summary.h"
#include "sentences.h"
#include "why/why.h"

json_t *summary_new(void)
{
    return json_pack("{s[] s[] s[]}", "comparisons", "arms", "warnings");
}

/* jansson makes no value of an infinity, and sets no key for no value. */
void summary_set_estimate(json_t *object, const char *key, Estimate estimate)
{
    json_object_set_new(object, key, json_real(estimate.value));
    json_object_set_new(object, "low", json_real(estimate.low));
    json_object_set_new(object, "high", json_real(estimate.high));
}

static json_t *modules_json(const Arm *with, const Arm *without)
{
    json_t *list = json_array();
    g_autoptr(GPtrArray) names = modules_only_in(with, without);
    FOR_EACH (const char, name, names)
        json_array_append_new(
            list, json_pack("{ss ss*}", "name", name, "importer", module_importer(with, name)));
    return list;
}

void summary_add_comparisons(json_t *summary, const GPtrArray *comparisons)
{
    FOR_EACH (const Comparison, each, comparisons) {
        json_t *object = json_pack("{ss ss ss}", "base", each->base->name, "arm", each->arm->name,
                                   "metric", each->metric);
        summary_set_estimate(object, "ratio", each->ratio);
        json_object_update_new(object,
                               json_pack("{sI ss ss sb}", "rounds", (json_int_t)each->ratio.count,
                                         "verdict", verdict_name(each->verdict), "by",
                                         axis_name(each->axis), "paired", each->paired));
        if (each->axis == AXIS_COMMAND && modules_are_known(each->base, each->arm)) {
            json_object_set_new(object, "modules_added", modules_json(each->arm, each->base));
            json_object_set_new(object, "modules_removed", modules_json(each->base, each->arm));
        }
        if (each->limit > 0)
            json_object_set_new(object, "limit", json_real(each->limit));
        json_array_append_new(json_object_get(summary, "comparisons"), object);
    }
}

static json_t *medians(const Arm *arm)
{
    json_t *object = json_object();
    FOR_EACH (const Series, series, arm->series) {
        if (g_str_has_prefix(series->metric, METRIC_PHASE_PREFIX))
            continue;
        json_t *level = json_object();
        summary_set_estimate(level, "median", arm_level(arm, series->metric));
        json_object_set_new(object, series->metric, level);
    }
    return object;
}

static json_t *phases(const Arm *arm)
{
    g_autoptr(GArray) shares = arm_phases(arm);
    json_t *list = shares->len ? json_array() : NULL;
    for (guint i = 0; i < shares->len; i++) {
        const PhaseShare *share = &g_array_index(shares, PhaseShare, i);
        json_array_append_new(list, json_pack("{ss sf sf}", "name", share->name, "ns", share->ns,
                                              "faults", share->faults));
    }
    return list;
}

void summary_add_result(json_t *summary, const Result *result)
{
    FOR_EACH (const Arm, arm, result->arms) {
        g_autofree char *series = arm_stable_name(arm);
        json_array_append_new(
            json_object_get(summary, "arms"),
            json_pack("{ss ss ss* ss* ss* ss ss* si so so*}", "name", arm->name, "series", series,
                      "python", arm->python, "scenario", arm->scenario, "strategy", arm->strategy,
                      "status", arm_status_names[arm->status], "reason", arm->reason, "rounds",
                      arm_rounds(arm), "metrics", medians(arm), "phases", phases(arm)));
    }
    g_autoptr(Why) why = why_new(result);
    if (why)
        why_add_to_summary(why, summary);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    sentences_of_warnings(result, warnings);
    FOR_EACH (const char, warning, warnings)
        json_array_append_new(json_object_get(summary, "warnings"), json_text(warning));
}
