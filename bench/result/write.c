/* The one writer of results. */
#include "result.h"

static void set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_text(text));
}

static json_t *environment_to_json(GStrv environment)
{
    json_t *object = json_object();
    for (char **entry = environment; entry && *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        set_text(object, parts[0], parts[1]);
    }
    return object;
}

static json_t *samples_to_json(const Arm *arm)
{
    json_t *samples = json_object();
    FOR_EACH (const Series, series, arm->series) {
        json_t *list = json_array();
        for (guint i = 0; i < series->values->len; i++)
            json_array_append_new(list, json_integer(series_values(series)[i]));
        json_object_set_new(samples, series->metric, list);
    }
    return samples;
}

static json_t *arm_to_json(const Arm *arm)
{
    json_t *object = json_object();
    set_text(object, "name", arm->name);
    set_text(object, "python", arm->python);
    set_text(object, "scenario", arm->scenario);
    set_text(object, "strategy", arm->strategy);
    set_text(object, "status", arm_status_names[arm->status]);
    set_text(object, "reason", arm->reason);
    if (arm->command) {
        json_object_set_new(object, "command", json_text_array((const char **)arm->command));
        json_object_set_new(object, "environment", environment_to_json(arm->environment));
        json_object_set_new(object, "inherits_environment",
                            json_boolean(arm->inherits_environment));
    }
    set_text(object, "directory", arm->directory);
    json_object_update(object, arm->facts);
    if (arm->series->len)
        json_object_set_new(object, "samples", samples_to_json(arm));
    return object;
}

static int append(const char *bytes, size_t count, void *text)
{
    g_string_append_len(text, bytes, (gssize)count);
    return 0;
}

/* One line for the facts and one for each arm: compact, and still readable with head and diff. */
char *result_to_text(const Result *result)
{
    const size_t flags = JSON_COMPACT | JSON_REAL_PRECISION(15);
    g_autoptr(json_t) head = json_pack("{sssi}", "format", "startbench", "version", RESULT_VERSION);
    json_object_update(head, result->facts);
    GString *text = g_string_new("{");
    json_dump_callback(head, append, text, flags | JSON_EMBED);
    g_string_append(text, ",\n\"arms\":[");
    FOR_EACH (const Arm, arm, result->arms) {
        g_autoptr(json_t) object = arm_to_json(arm);
        g_string_append(text, arm == result->arms->pdata[0] ? "\n" : ",\n");
        json_dump_callback(object, append, text, flags);
    }
    return g_string_free(g_string_append(text, "\n]}\n"), FALSE);
}
