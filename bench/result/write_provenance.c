#include "write.h"

static void set_flag(json_t *object, const char *key, Flag flag)
{
    if (flag != FLAG_UNKNOWN)
        json_set_boolean(object, key, flag == FLAG_TRUE);
}

/* Steals `value`, which is an object or a list. */
static void set_unless_empty(json_t *object, const char *key, json_t *value)
{
    if (json_object_size(value) || json_array_size(value))
        json_object_set(object, key, value);
    json_decref(value);
}

json_t *texts_to_json(const NamedList *texts)
{
    json_t *object = json_object();
    FOR_EACH (const NamedText, each, texts->items)
        json_set_text(object, each->name, each->text);
    return object;
}

json_t *host_to_json(const Host *host)
{
    json_t *object = json_object();
    set_flag(object, "virtual", host->is_virtual);
    json_set_text(object, "cpu", host->cpu);
    if (host->cpus)
        json_set_integer(object, "cpus", host->cpus);
    json_set_text(object, "machine", host->machine);
    json_set_text(object, "kernel", host->kernel);
    return object;
}

json_t *build_to_json(const Build *build)
{
    json_t *object = json_object();
    json_set_text(object, "executable", build->executable);
    json_set_text(object, "implementation", build->implementation);
    json_set_text(object, "version", build->version);
    json_set_text(object, "abi", build->abi);
    json_set_text(object, "compiler", build->compiler);
    set_flag(object, "pgo", build->pgo);
    set_flag(object, "lto", build->lto);
    set_flag(object, "debug", build->debug);
    json_set_text(object, "linkage", build->linkage);
    return object;
}

static json_t *builds_to_json(const NamedList *builds)
{
    json_t *object = json_object();
    FOR_EACH (const Build, build, builds->items)
        json_object_set_new(object, build->name, build_to_json(build));
    return object;
}

static json_t *sampling_to_json(const NamedList *sampling)
{
    json_t *object = json_object();
    FOR_EACH (const Sampling, each, sampling->items) {
        json_t *entry = json_object();
        json_set_boolean(entry, "pinned", each->pinned);
        json_set_text(entry, "stopped", stop_reason_names[each->stopped]);
        json_object_set_new(object, each->name, entry);
    }
    return object;
}

static json_t *gates_to_json(const NamedList *gates)
{
    json_t *object = json_object();
    FOR_EACH (const Gate, gate, gates->items)
        json_set_real(object, gate->metric, gate->limit);
    return object;
}

static json_t *notes_to_json(const GPtrArray *findings)
{
    json_t *list = json_array();
    FOR_EACH (const Finding, finding, findings) {
        g_autofree char *sentence = finding_sentence(finding);
        json_array_append_new(list, json_text(sentence));
    }
    return list;
}

static void set_origin(json_t *root, const Result *result)
{
    json_set_text(root, "verb", result->verb);
    json_set_text(root, "created", result->created);
    json_set_text(root, "startbench", result->startbench);
    set_unless_empty(root, "host", host_to_json(&result->host));
    set_unless_empty(root, "labels", texts_to_json(result->labels));
}

static void set_conditions(json_t *root, const Result *result)
{
    if (result->seed != NO_SEED)
        json_set_integer(root, "seed", result->seed);
    json_set_boolean(root, "complete", result->complete);
    if (!result->paired)
        json_set_boolean(root, "paired", FALSE);
    if (result->cold || result_is_matrix(result))
        json_set_boolean(root, "cold", result->cold);
    if (result->one_sided)
        json_set_boolean(root, "one_sided", TRUE);
    if (result->gated_commands)
        json_set_integer(root, "gated_commands", result->gated_commands);
    if (result->expected_exit)
        json_set_integer(root, "expected_exit", result->expected_exit);
    if (result->input)
        json_set_boolean(root, "input", TRUE);
    if (result->tty)
        json_set_boolean(root, "tty", TRUE);
    set_unless_empty(root, "sampling", sampling_to_json(result->sampling));
    set_unless_empty(root, "gates", gates_to_json(result->gates));
    set_unless_empty(root, "counters", texts_to_json(result->counters));
    set_unless_empty(root, "unavailable", texts_to_json(result->unavailable));
}

static void set_matrix(json_t *root, const Result *result)
{
    set_unless_empty(root, "pythons", builds_to_json(result->builds));
    set_unless_empty(root, "scenarios", texts_to_json(result->scenarios));
    json_set_text(root, "base_strategy", result->base_strategy);
    json_set_integer(root, "cache_entries_made", result->cache_entries_made);
}

json_t *provenance_to_json(const Result *result)
{
    json_t *root = json_object();
    set_origin(root, result);
    set_conditions(root, result);
    if (result_is_matrix(result))
        set_matrix(root, result);
    json_object_set_new(root, "notes", notes_to_json(result->findings));
    return root;
}
