#include "write.h"

static json_t *side_to_json(const Arm *arm)
{
    json_t *object = json_object();
    json_object_set_new(object, METRIC_WALL,
                        integers_to_json(arm_series(arm, METRIC_WALL)->values));
    if (arm->shared_ns->len)
        json_object_set_new(object, "shared_ns", integers_to_json(arm->shared_ns));
    return object;
}

json_t *advice_texts_to_json(const Advice *advice)
{
    json_t *object = json_object();
    json_set_text(object, "kind", advice->kind);
    json_set_text(object, "where", advice->where);
    json_set_text(object, "what", advice->what);
    json_set_text(object, "command", advice->command);
    json_set_text(object, "standing", standing_names[advice->standing]);
    json_set_text(object, "risk", advice->risk);
    json_set_text(object, "remedy", advice->remedy);
    json_set_text(object, "reason", advice->reason);
    if (advice->lines)
        json_object_set_new(object, "lines", json_text_array((const char **)advice->lines));
    if (advice->is_estimated)
        json_set_boolean(object, "estimated", TRUE);
    return object;
}

json_t *advice_to_json(const GPtrArray *list)
{
    json_t *array = json_array();
    FOR_EACH (const Advice, advice, list) {
        json_t *object = advice_texts_to_json(advice);
        if (advice->before) {
            json_object_set_new(object, "before", side_to_json(advice->before));
            json_object_set_new(object, "after", side_to_json(advice->after));
        }
        json_array_append_new(array, object);
    }
    return array;
}
