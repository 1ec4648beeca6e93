#include "read.h"

static char *copy_text(const json_t *object, const char *key)
{
    return g_strdup(json_text_at(object, key));
}

static Flag read_flag(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (!json_is_boolean(value))
        return FLAG_UNKNOWN;
    return flag_of(json_is_true(value));
}

static gint64 read_integer(const json_t *object, const char *key, gint64 missing)
{
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : missing;
}

static void read_texts(json_t *object, NamedList *texts)
{
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value)
        if (json_is_string(value))
            texts_set(texts, name, json_string_value(value));
}

static Host read_host(const json_t *object)
{
    return (Host){
        .cpu = copy_text(object, "cpu"),
        .cpus = read_integer(object, "cpus", 0),
        .machine = copy_text(object, "machine"),
        .kernel = copy_text(object, "kernel"),
        .is_virtual = read_flag(object, "virtual"),
    };
}

static void read_builds(json_t *pythons, Result *result)
{
    const char *name;
    json_t *object;
    json_object_foreach (pythons, name, object) {
        Build *build = result_add_build(result, name);
        build->executable = copy_text(object, "executable");
        build->implementation = copy_text(object, "implementation");
        build->version = copy_text(object, "version");
        build->abi = copy_text(object, "abi");
        build->compiler = copy_text(object, "compiler");
        build->linkage = copy_text(object, "linkage");
        build->pgo = read_flag(object, "pgo");
        build->lto = read_flag(object, "lto");
        build->debug = read_flag(object, "debug");
    }
}

static void read_sampling(json_t *sampling, Result *result)
{
    const char *scenario;
    json_t *object;
    json_object_foreach (sampling, scenario, object) {
        gboolean pinned = json_is_true(json_object_get(object, "pinned"));
        for (StopReason stopped = 0; stopped < STOP_REASONS; stopped++)
            if (g_strcmp0(json_text_at(object, "stopped"), stop_reason_names[stopped]) == 0)
                result_set_sampling(result, scenario, pinned, stopped);
    }
}

static void read_gates(json_t *gates, Result *result)
{
    const char *metric;
    json_t *limit;
    json_object_foreach (gates, metric, limit)
        result_set_gate(result, metric, json_number_value(limit));
}

/* result_add_finding looks for repeats, which would take quadratic time on a long list. */
static void read_notes(const json_t *notes, Result *result)
{
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *values[] = {json_string_value(json_array_get(notes, i)), nullptr};
        if (values[0])
            g_ptr_array_add(result->findings, finding_new(FINDING_TEXT, values));
    }
}

void read_provenance(json_t *root, Result *result)
{
    result->verb = copy_text(root, "verb");
    result->startbench = copy_text(root, "startbench");
    result->created = copy_text(root, "created");
    result->host = read_host(json_object_get(root, "host"));
    read_texts(json_object_get(root, "labels"), result->labels);

    result->seed = read_integer(root, "seed", NO_SEED);
    result->complete = read_flag(root, "complete") != FLAG_FALSE;
    result->paired = read_flag(root, "paired") != FLAG_FALSE;
    result->cold = read_flag(root, "cold") == FLAG_TRUE;
    result->one_sided = read_flag(root, "one_sided") == FLAG_TRUE;
    result->gated_commands = read_integer(root, "gated_commands", 0);
    result->input = read_flag(root, "input") == FLAG_TRUE;
    result->tty = read_flag(root, "tty") == FLAG_TRUE;
    result->expected_exit = (int)read_integer(root, "expected_exit", 0);
    read_sampling(json_object_get(root, "sampling"), result);
    read_gates(json_object_get(root, "gates"), result);
    read_texts(json_object_get(root, "counters"), result->counters);
    read_texts(json_object_get(root, "unavailable"), result->unavailable);
    read_notes(json_object_get(root, "notes"), result);

    read_builds(json_object_get(root, "pythons"), result);
    read_texts(json_object_get(root, "scenarios"), result->scenarios);
    result->base_strategy = copy_text(root, "base_strategy");
    result->cache_entries_made = read_integer(root, "cache_entries_made", 0);
}
