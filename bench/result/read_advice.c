#include "read.h"

static Arm *read_side(const json_t *advice, const char *name)
{
    const json_t *object = json_object_get(advice, name);
    const json_t *times = json_object_get(object, METRIC_WALL);
    Arm *arm = arm_new(name);
    for (size_t i = 0; i < json_array_size(times); i++)
        arm_add_value(arm, METRIC_WALL, json_integer_value(json_array_get(times, i)));
    read_times(json_object_get(object, "shared_ns"), arm->shared_ns);
    return arm;
}

static GStrv read_lines(const json_t *list)
{
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_is_string(json_array_get(list, i)))
            g_strv_builder_add(lines, json_string_value(json_array_get(list, i)));
    return list ? g_strv_builder_end(lines) : nullptr;
}

static Advice *read_one(const json_t *object)
{
    Advice *advice = advice_new(json_text_at(object, "kind"), json_text_at(object, "where"),
                                json_text_at(object, "what"), json_text_at(object, "command"));
    advice->risk = g_strdup(json_text_at(object, "risk"));
    advice->remedy = g_strdup(json_text_at(object, "remedy"));
    advice->reason = g_strdup(json_text_at(object, "reason"));
    advice->lines = read_lines(json_object_get(object, "lines"));
    advice->is_estimated = json_is_true(json_object_get(object, "estimated"));
    for (AdviceStanding standing = 0; standing < STANDINGS; standing++)
        if (g_strcmp0(json_text_at(object, "standing"), standing_names[standing]) == 0)
            advice->standing = standing;
    if (json_object_get(object, "before")) {
        advice->before = read_side(object, "before");
        advice->after = read_side(object, "after");
    }
    return advice;
}

void read_advice(const json_t *list, Result *result)
{
    if (list)
        result_begin_advice(result);
    for (size_t i = 0; i < json_array_size(list); i++)
        g_ptr_array_add(result->advice, read_one(json_array_get(list, i)));
}
