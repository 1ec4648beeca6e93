/* The one writer of results. */
#include "write.h"

static json_t *environment_to_json(GStrv environment)
{
    json_t *object = json_object();
    for (char **entry = environment; entry && *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        json_set_text(object, parts[0], parts[1]);
    }
    return object;
}

static json_t *samples_to_json(const Arm *arm)
{
    json_t *samples = json_object();
    FOR_EACH (const Series, series, arm->series)
        json_object_set_new(samples, series->metric, integers_to_json(series->values));
    return samples;
}

static void set_modules(json_t *object, const NamedList *modules)
{
    json_t *arrivals = json_object();
    g_autoptr(json_t) importers = json_object();
    FOR_EACH (const Module, module, modules->items) {
        json_set_text(arrivals, module->name, module->arrival);
        json_set_text(importers, module->name, module->importer);
    }
    json_object_set_new(object, "modules", arrivals);
    if (json_object_size(importers))
        json_object_set(object, "importers", importers);
}

static json_t *eviction_to_json(const Eviction *eviction)
{
    json_t *object = json_object();
    json_set_integer(object, "files", eviction->files);
    json_set_integer(object, "bytes", eviction->bytes);
    json_set_integer(object, "stuck_bytes", eviction->stuck_bytes);
    return object;
}

json_t *forbidden_to_json(const Forbidden *forbidden)
{
    json_t *chain = json_array();
    FOR_EACH (const ChainLink, link, forbidden->chain) {
        json_t *object = json_object();
        json_set_text(object, "module", link->module);
        json_set_text(object, "where", link->where);
        json_array_append_new(chain, object);
    }
    return json_pack("{ss so}", "name", forbidden->name, "chain", chain);
}

static void set_forbidden(json_t *object, const GPtrArray *all)
{
    json_t *list = json_array();
    FOR_EACH (const Forbidden, forbidden, all)
        json_array_append_new(list, forbidden_to_json(forbidden));
    json_object_set_new(object, "forbidden", list);
}

static json_t *arm_to_json(const Arm *arm)
{
    json_t *object = json_object();
    json_set_text(object, "name", arm->name);
    json_set_text(object, "python", arm->python);
    json_set_text(object, "scenario", arm->scenario);
    json_set_text(object, "strategy", arm->strategy);
    json_set_text(object, "status", arm_status_names[arm->status]);
    json_set_text(object, "reason", arm->reason);
    if (arm->command) {
        json_object_set_new(object, "command", json_text_array((const char **)arm->command));
        json_object_set_new(object, "environment", environment_to_json(arm->environment));
        json_object_set_new(object, "inherits_environment",
                            json_boolean(arm->inherits_environment));
    }
    json_set_text(object, "directory", arm->directory);
    json_set_text(object, "python_series", arm->python_series);
    json_set_text(object, "linkage", linkage_names[arm->linkage]);
    if (arm->linkage != LINKAGE_NONE || arm->emulation)
        json_set_boolean(object, "emulation", arm->emulation);
    if (arm->is_patched)
        json_set_boolean(object, "patched", TRUE);
    if (arm->is_new)
        json_set_boolean(object, "new", TRUE);
    if (arm->group)
        json_set_integer(object, "group", arm->group);
    if (arm->forbidden)
        set_forbidden(object, arm->forbidden);
    if (arm->modules)
        set_modules(object, arm->modules);
    if (arm->cold.files)
        json_object_set_new(object, "cold", eviction_to_json(&arm->cold));
    if (arm->profile)
        json_object_set_new(object, "profile", profile_to_json(arm->profile));
    if (arm->series->len)
        json_object_set_new(object, "samples", samples_to_json(arm));
    if (arm->shared_ns->len)
        json_object_set_new(object, "shared_ns", integers_to_json(arm->shared_ns));
    return object;
}

static json_t *all_but_arms(const Result *result)
{
    json_t *head = json_pack("{sssi}", "format", "startbench", "version", RESULT_VERSION);
    json_object_update_new(head, provenance_to_json(result));
    if (result->advice)
        json_object_set_new(head, "advice", advice_to_json(result->advice));
    if (result->bisection)
        json_object_set_new(head, "bisection", bisection_to_json(result->bisection));
    return head;
}

json_t *result_to_json(const Result *result)
{
    json_t *root = all_but_arms(result), *arms = json_array();
    FOR_EACH (const Arm, arm, result->arms)
        json_array_append_new(arms, arm_to_json(arm));
    json_object_set_new(root, "arms", arms);
    return root;
}

static int append(const char *bytes, size_t count, void *text)
{
    g_string_append_len(text, bytes, (gssize)count);
    return 0;
}

/* One line for the provenance and one for each arm: compact, and still readable with head and diff.
 */
char *result_to_text(const Result *result)
{
    const size_t flags = JSON_COMPACT | JSON_REAL_PRECISION(15);
    g_autoptr(json_t) head = all_but_arms(result);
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
