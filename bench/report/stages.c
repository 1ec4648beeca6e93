#include "stages.h"

#include "estimate_json.h"

/* Of the largest. */
constexpr double LEAST_NAMED_SHARE = 0.15;

enum {
    MOST_NAMED = 4
};

/* Those that grew if `sign` is 1, and that shrank if it is -1; the largest first. */
static void list_stages(const Stages *stages, int sign, const char *verb, GPtrArray *sentences)
{
    const Stage *first = (Stage *)stages->each->data, *last = first + stages->each->len - 1;
    double largest = MAX(first->added_ns.value, -last->added_ns.value);
    g_autoptr(GString) list = g_string_new(nullptr);
    for (int i = 0; i < MOST_NAMED; i++) {
        const Stage *stage = sign > 0 ? first + i : last - i;
        double ns = sign * stage->added_ns.value;
        if (stage->significant && ns > LEAST_NAMED_SHARE * largest)
            g_string_append_printf(list, "%s%s (%.2f ms)", list->len ? ", " : "", stage->name,
                                   ns / 1e6);
    }
    if (list->len)
        g_ptr_array_add(sentences, g_strdup_printf("%s spends %s on %s.", stages->arm[1]->python,
                                                   verb, list->str));
}

static gboolean is_deep_frozen(const Arm *arm)
{
    return g_strcmp0(texts_get(arm->modules, "_frozen_importlib_external"), "static") == 0;
}

void stages_conclude(const Stages *stages, GPtrArray *sentences)
{
    guint earlier = sentences->len;
    list_stages(stages, 1, "more", sentences);
    list_stages(stages, -1, "less", sentences);
    gboolean first_is = is_deep_frozen(stages->arm[0]);
    if (sentences->len > earlier && first_is != is_deep_frozen(stages->arm[1]))
        g_ptr_array_add(sentences,
                        g_strdup_printf("%s holds its start-up modules as static objects "
                                        "(deep-freeze), where %s unmarshals them.",
                                        stages->arm[!first_is]->python,
                                        stages->arm[first_is]->python));
}

json_t *stages_to_json(const Stages *stages)
{
    json_t *list = json_array();
    for (guint i = 0; i < stages->each->len; i++) {
        const Stage *stage = &g_array_index(stages->each, Stage, i);
        json_t *object = json_object();
        json_set_text(object, "name", stage->name);
        json_set_estimate(object, "added_ns", stage->added_ns);
        json_set_boolean(object, "significant", stage->significant);
        json_array_append_new(list, object);
    }
    return list;
}
