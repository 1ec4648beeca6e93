#include "why.h"

#include "../../analysis/modules.h"
#include "../summary.h"

static void set_amount(json_t *object, Estimate ns)
{
    summary_set_estimate(object, "delta_ms",
                         (Estimate){ns.value / 1e6, ns.low / 1e6, ns.high / 1e6});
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
    const char *importer = module_importer(why->arm[module->entry[1] != NULL], module->name);
    json_object_update_new(object,
                           json_pack("{ss* ss* so so}", "parent",
                                     why_module_parent(module, module->entry[1] != NULL),
                                     "importer", importer, "arrival", arrivals, "steps", steps));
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

static json_t *parts_json(const Why *why, PartKind kind)
{
    json_t *list = why->by[kind].parts->len ? json_array() : NULL;
    FOR_EACH (const Part, part, why->by[kind].parts) {
        json_t *object = part_json(why, part->name, part);
        double ns;
        if (kind == PART_MODULE)
            describe_module(why, part, object);
        else if (kind == PART_FUNCTION)
            json_object_set_new(object, "led_by",
                                json_string(why_leading_function(why, part, &ns)));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *causes_json(const Why *why)
{
    json_t *list = json_array();
    for (PartKind kind = 0; kind < PART_KINDS; kind++) {
        FOR_EACH (const Part, part, why->by[kind].ranked) {
            json_t *cause = json_pack("{ss ss}", "kind", part_kind_names[kind], "name", part->name);
            set_amount(cause, part->amount);
            json_array_append_new(list, cause);
        }
    }
    return list;
}

void why_add_to_summary(const Why *why, json_t *summary)
{
    json_t *names = json_array(), *costs = json_array(), *remainders = json_object();
    for (int side = 0; side < why->sides; side++) {
        json_array_append_new(names, json_string(why->arm[side]->name));
        json_array_append_new(costs, json_real(why->probe_cost[side].value - 1));
    }
    for (PartKind kind = 0; kind < PART_KINDS; kind++)
        if (why->by[kind].parts->len)
            json_object_set_new(remainders, part_kind_names[kind],
                                json_real(why->by[kind].remainder_ns / 1e6));
    json_object_set_new(summary, "causes", causes_json(why));
    json_object_set_new(summary, "why",
                        json_pack("{so so so* so sf so so* so* so so*}", "arms", names, "total_ms",
                                  times_ms(why, &why->whole), "difference",
                                  why->sides == 2 ? part_json(why, "whole", &why->whole) : NULL,
                                  "probe_cost", costs, "remainder_ms",
                                  why->by[PART_PHASE].remainder_ns / 1e6, "remainders_ms",
                                  remainders, "phases", parts_json(why, PART_PHASE), "modules",
                                  parts_json(why, PART_MODULE), "outside_modules",
                                  part_json(why, "outside any module", &why->outside_modules),
                                  "functions", parts_json(why, PART_FUNCTION)));
}
