#include "detail.h"

#include "../../result/write.h"
#include "../sentences.h"
#include "../summary.h"
#include "../why/why.h"

/* A user's program, the one kind that inherits the environment, is described by its arguments. */
static json_t *scenario_descriptions(const Result *result)
{
    json_t *descriptions = json_object();
    FOR_EACH (const Arm, arm, result->arms)
        if (arm->scenario && arm->status == ARM_OK && !arm->inherits_environment)
            json_set_text(descriptions, arm->scenario, texts_get(result->scenarios, arm->scenario));
    return descriptions;
}

static json_t *builds_of(const Result *result)
{
    json_t *builds = json_array();
    FOR_EACH (const Build, build, result->builds->items) {
        json_t *object = build_to_json(build);
        json_object_del(object, "executable");
        json_set_text(object, "name", build->name);
        json_array_append_new(builds, object);
    }
    return builds;
}

static json_t *facts_of(const Result *result)
{
    json_t *facts = json_object();
    json_set_text(facts, "verb", result->verb);
    json_set_text(facts, "startbench", result->startbench);
    json_set_boolean(facts, "complete", result->complete);
    json_set_boolean(facts, "cold", result->cold);
    if (result->seed != NO_SEED)
        json_set_integer(facts, "seed", result->seed);
    json_object_set_new(facts, "builds", builds_of(result));
    json_object_set_new(facts, "host", host_to_json(&result->host));
    json_object_set_new(facts, "labels", texts_to_json(result->labels));
    json_object_set_new(facts, "scenarios", scenario_descriptions(result));
    return facts;
}

static json_t *distribution_to_json(const Distribution *shape)
{
    json_t *counts = json_array();
    for (guint i = 0; i < shape->bins; i++)
        json_array_append_new(counts, json_integer(shape->counts[i]));
    json_t *object = json_object();
    json_set_real(object, "start", shape->start);
    json_set_real(object, "end", shape->end);
    json_set_real(object, "most", shape->most);
    json_object_set_new(object, "quartiles",
                        json_pack("[ff]", shape->first_quartile, shape->third_quartile));
    json_object_set_new(object, "counts", counts);
    json_set_integer(object, "beyond", shape->beyond);
    return object;
}

static void extend_arm(json_t *object, const ArmFigures *figures)
{
    const Arm *arm = figures->arm;
    g_autofree char *label = arm->strategy ? strategy_label(arm) : g_strdup(arm->name);
    json_set_text(object, "label", label);
    if (arm->status == ARM_OK)
        json_object_set_new(object, "distribution", distribution_to_json(&figures->distribution));
}

/* Two commands may have one name. */
static void extend_comparison(json_t *object, const Analysis *analysis,
                              const Comparison *comparison)
{
    json_set_integer(object, "base_index", analysis_arm(analysis, comparison->base)->index);
    json_set_integer(object, "arm_index", analysis_arm(analysis, comparison->arm)->index);
}

static json_t *sentences_to_json(const Analysis *analysis,
                                 void (*collect)(const Analysis *, GPtrArray *))
{
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    collect(analysis, sentences);
    g_ptr_array_add(sentences, nullptr);
    return json_text_array((const char **)sentences->pdata);
}

static void sentences_of_missing(const Analysis *analysis, GPtrArray *sentences)
{
    sentences_of_missing_arms(analysis->result, sentences);
}

/* The summary lists the charges in order, but ranges apart from single commits. */
static void extend_culprits(json_t *detail, const Blame *blame)
{
    size_t culprits = 0, ranges = 0;
    FOR_EACH (const Charge, charge, blame->charges) {
        json_t *object = charge->culprit->skipped
                             ? json_array_get(json_object_get(detail, "ranges"), ranges++)
                             : json_array_get(json_object_get(detail, "culprits"), culprits++);
        if (charge->why)
            json_object_set_new(object, "why", why_to_json(charge->why));
    }
}

json_t *detail_of(const Analysis *analysis)
{
    json_t *detail = summary_of(analysis);
    size_t i;
    json_t *object;
    json_array_foreach (json_object_get(detail, "arms"), i, object)
        extend_arm(object, analysis->arms->pdata[i]);
    json_array_foreach (json_object_get(detail, "comparisons"), i, object)
        extend_comparison(object, analysis, analysis->comparisons->pdata[i]);

    if (analysis->blame)
        extend_culprits(detail, analysis->blame);
    json_object_set_new(detail, "answer", sentences_to_json(analysis, sentences_of_answer));
    json_object_set_new(detail, "details", sentences_to_json(analysis, sentences_of_details));
    json_object_set_new(detail, "missing", sentences_to_json(analysis, sentences_of_missing));
    json_object_set_new(detail, "facts", facts_of(analysis->result));
    return detail;
}
