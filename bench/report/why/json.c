#include "why.h"

#include "../../analysis/modules.h"
#include "../estimate_json.h"

static void set_amount(json_t *object, Estimate ns)
{
    Estimate ms = {.value = ns.value / 1e6, .low = ns.low / 1e6, .high = ns.high / 1e6};
    json_set_estimate(object, "delta_ms", ms);
}

static json_t *times_ms(const Why *why, const Part *part)
{
    json_t *list = json_array();
    for (int side = 0; side < why->sides; side++)
        json_array_append_new(list,
                              part->times[side] ? json_real(part->ns[side] / 1e6) : json_null());
    return list;
}

static json_t *steps_ms(const Part *module, int side)
{
    if (!module->entry[side])
        return json_null();
    json_t *steps = json_object();
    FOR_EACH (const ProfilePart, step, module->entry[side]->steps->items)
        json_set_real(steps, step->name, why_step_ns(module, side, step->name) / 1e6);
    return steps;
}

static void describe_module(const Why *why, const Part *module, json_t *object)
{
    json_t *arrivals = json_array(), *steps = json_array();
    for (int side = 0; side < why->sides; side++) {
        json_t *arrival = json_string(why_module_arrival(why, module, side));
        json_array_append_new(arrivals, arrival ? arrival : json_null());
        json_array_append_new(steps, steps_ms(module, side));
    }
    int last_side = module->entry[1] ? 1 : 0;
    json_set_text(object, "parent", why_module_parent(module, last_side));
    json_set_text(object, "importer", module_importer(why->arm[last_side], module->name));
    json_set_text(object, "where", module->entry[last_side]->where);
    json_object_set_new(object, "arrival", arrivals);
    json_object_set_new(object, "steps", steps);
}

static json_t *part_json(const Why *why, const char *name, const Part *part)
{
    json_t *object = json_pack("{ss so}", "name", name, "ms", times_ms(why, part));
    if (why->sides == 2) {
        set_amount(object, part->amount);
        json_object_set_new(object, "significant", json_boolean(part->significant));
    }
    return object;
}

static void describe_import(const Why *why, const Part *import, json_t *object)
{
    ImportDetail detail = why_import(why, import);
    g_free(detail.mostly);
    json_set_text(object, "where", detail.where);
    json_set_text(object, "process", detail.process);
    json_set_integer(object, "modules", detail.modules);
    Removal removal = why_removal(why, import);
    if (!removal.is_known)
        return;
    json_set_real(object, "would_go_ms", removal.alone_ns / 1e6);
    json_set_text(object, "needed_by", removal.needed_by);
    if (!removal.others)
        return;
    json_set_integer(object, "other_lines", removal.others);
    json_set_real(object, "would_go_with_others_ms", removal.together_ns / 1e6);
}

static void describe_activity(const Why *why, const Part *activity, json_t *object)
{
    ActivityDetail detail = why_activity(why, activity);
    if (detail.unit) {
        json_set_integer(object, "count", (gint64)CLAMP(detail.calls, -1e15, 1e15));
        json_set_text(object, "unit", detail.unit);
    }
    json_set_text(object, "where", detail.lines[0]);
    json_set_text(object, "folder", detail.folder);
}

static void describe_distribution(const Why *why, const Part *distribution, json_t *object)
{
    json_t *versions = json_array();
    for (int side = 0; side < why->sides; side++) {
        json_t *version = json_string(why_version(why, distribution, side));
        json_array_append_new(versions, version ? version : json_null());
    }
    json_object_set_new(object, "versions", versions);
}

static void describe_cause(const Why *why, const Part *part, json_t *object)
{
    if (part->kind == PART_IMPORT)
        describe_import(why, part, object);
    else if (part->kind == PART_ACTIVITY)
        describe_activity(why, part, object);
    else if (part->kind == PART_DISTRIBUTION)
        describe_distribution(why, part, object);
}

/* nullptr if there are none, for which jansson sets no key. */
static json_t *parts_json(const Why *why, const Breakdown *by)
{
    json_t *list = by->parts->len ? json_array() : nullptr;
    FOR_EACH (const Part, part, by->parts) {
        json_t *object = part_json(why, part->name, part);
        double ns;
        if (part->kind == PART_MODULE)
            describe_module(why, part, object);
        else if (part->kind == PART_FUNCTION)
            json_object_set_new(object, "led_by",
                                json_string(why_leading_function(why, part, &ns)));
        else
            describe_cause(why, part, object);
        json_array_append_new(list, object);
    }
    return list;
}

static void add_causes(const Why *why, PartKind kind, gboolean *is_listed, json_t *list)
{
    if (is_listed[kind])
        return;
    is_listed[kind] = TRUE;
    FOR_EACH (const Part, part, why->by[kind].ranked) {
        json_t *cause = json_pack("{ss ss}", "kind", part_kind_names[kind], "name", part->name);
        describe_cause(why, part, cause);
        set_amount(cause, part->amount);
        json_array_append_new(list, cause);
    }
}

json_t *why_causes_to_json(const Why *why)
{
    json_t *list = json_array();
    gboolean is_listed[PART_KINDS] = {};
    FOR_EACH (const Part, part, why->answer.ranked)
        add_causes(why, part->kind, is_listed, list);
    for (PartKind kind = 0; kind < PART_KINDS; kind++)
        add_causes(why, kind, is_listed, list);
    return list;
}

json_t *why_answer_to_json(const Why *why)
{
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    why_conclude(why, sentences);
    g_ptr_array_add(sentences, nullptr);
    return json_text_array((const char **)sentences->pdata);
}

static json_t *remainders_json(const Why *why)
{
    json_t *object = json_object();
    for (PartKind kind = PART_PHASE; kind < PART_KINDS; kind++)
        if (why->by[kind].parts->len)
            json_set_real(object, part_kind_names[kind], why->by[kind].remainder_ns / 1e6);
    return object;
}

json_t *why_to_json(const Why *why)
{
    json_t *names = json_array(), *costs = json_array();
    for (int side = 0; side < why->sides; side++) {
        json_array_append_new(names, json_string(why->arm[side]->name));
        if (why->probe_cost[side].count)
            json_array_append_new(costs, json_real(why->probe_cost[side].value - 1));
    }
    json_t *object = json_object();
    json_object_set_new(object, "answer", why_answer_to_json(why));
    json_object_set_new(object, "arms", names);
    json_object_set_new(object, "total_ms", times_ms(why, &why->whole));
    if (why->sides == 2)
        json_object_set_new(object, "difference", part_json(why, "whole", &why->whole));
    json_object_set_new(object, "probe_cost", costs);
    json_set_real(object, "remainder_ms", why->by[PART_PHASE].remainder_ns / 1e6);
    json_object_set_new(object, "remainders_ms", remainders_json(why));
    json_object_set_new(object, "imports", parts_json(why, &why->by[PART_IMPORT]));
    json_object_set_new(object, "activities", parts_json(why, &why->by[PART_ACTIVITY]));
    json_object_set_new(object, "lines", parts_json(why, &why->by[PART_LINE]));
    json_object_set_new(object, "distributions", parts_json(why, &why->by[PART_DISTRIBUTION]));
    json_object_set_new(object, "phases", parts_json(why, &why->by[PART_PHASE]));
    json_object_set_new(object, "finalization", parts_json(why, &why->exit));
    json_object_set_new(object, "modules", parts_json(why, &why->by[PART_MODULE]));
    json_object_set_new(object, "outside_modules",
                        part_json(why, "outside any module", &why->outside_modules));
    json_object_set_new(object, "functions", parts_json(why, &why->by[PART_FUNCTION]));
    return object;
}
