#include "detail.h"

#include "../../result/write.h"
#include "../../stats/distribution.h"
#include "../sentences.h"
#include "../summary.h"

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
    if (result->seed != NO_SEED)
        json_set_integer(facts, "seed", result->seed);
    json_object_set_new(facts, "builds", builds_of(result));
    json_object_set_new(facts, "host", host_to_json(&result->host));
    json_object_set_new(facts, "labels", texts_to_json(result->labels));
    json_object_set_new(facts, "scenarios", scenario_descriptions(result));
    return facts;
}

static json_t *distribution_to_json(const Series *series)
{
    Distribution shape = distribution_of(series_values(series), series->values->len);
    json_t *counts = json_array();
    for (guint i = 0; i < shape.bins; i++)
        json_array_append_new(counts, json_integer(shape.counts[i]));
    return json_pack("{sf sf sf s[ff] so si}", "start", shape.start, "end", shape.end, "most",
                     shape.most, "quartiles", shape.first_quartile, shape.third_quartile, "counts",
                     counts, "beyond", shape.beyond);
}

static void extend_arm(json_t *object, const Arm *arm)
{
    g_autofree char *label = arm->strategy ? strategy_label(arm) : g_strdup(arm->name);
    json_object_set_new(object, "label", json_string(label));
    if (arm->status == ARM_OK)
        json_object_set_new(object, "distribution",
                            distribution_to_json(arm_series(arm, METRIC_WALL)));
}

/* Two commands may have one name. */
static json_t *index_of(const Result *result, const Arm *arm)
{
    guint index = 0;
    g_ptr_array_find(result->arms, arm, &index);
    return json_integer(index);
}

/* Empties `sentences`. */
static json_t *take_sentences(GPtrArray *sentences)
{
    json_t *list = json_array();
    FOR_EACH (const char, sentence, sentences)
        json_array_append_new(list, json_text(sentence));
    g_ptr_array_set_size(sentences, 0);
    return list;
}

json_t *detail_of(const Result *result)
{
    g_autoptr(GPtrArray) comparisons = compare_arms(result, NULL);
    json_t *detail = summary_new(), *object;
    summary_add_comparisons(detail, comparisons);
    summary_add_result(detail, result);

    size_t i;
    json_array_foreach (json_object_get(detail, "arms"), i, object)
        extend_arm(object, result->arms->pdata[i]);
    json_array_foreach (json_object_get(detail, "comparisons"), i, object) {
        const Comparison *comparison = comparisons->pdata[i];
        json_object_set_new(object, "base_index", index_of(result, comparison->base));
        json_object_set_new(object, "arm_index", index_of(result, comparison->arm));
    }

    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    sentences_conclude(result, comparisons, sentences);
    json_object_set_new(detail, "sentences", take_sentences(sentences));
    sentences_of_missing_arms(result, sentences);
    json_object_set_new(detail, "missing", take_sentences(sentences));
    json_object_set_new(detail, "facts", facts_of(result));
    return detail;
}
