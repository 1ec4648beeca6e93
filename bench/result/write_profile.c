#include "write.h"

json_t *integers_to_json(const GArray *values)
{
    json_t *list = json_array();
    for (guint i = 0; i < values->len; i++)
        json_array_append_new(list, json_integer(g_array_index(values, gint64, i)));
    return list;
}

static json_t *parts_to_json(const NamedList *parts)
{
    json_t *object = json_object();
    FOR_EACH (const ProfilePart, part, parts->items)
        json_object_set_new(object, part->name, integers_to_json(part->ns));
    return object;
}

static void set_if_true(json_t *object, const char *key, gboolean value)
{
    if (value)
        json_set_boolean(object, key, TRUE);
}

static json_t *modules_to_json(const NamedList *modules)
{
    json_t *object = json_object();
    FOR_EACH (const ProfilePart, module, modules->items) {
        json_t *entry = json_object();
        json_set_text(entry, "parent", module->parent);
        json_set_text(entry, "where", module->where);
        json_set_text(entry, "requested", module->requested);
        json_set_text(entry, "distribution", module->distribution);
        set_if_true(entry, "own", module->is_own);
        set_if_true(entry, "asked_by_own", module->is_asked_by_own);
        set_if_true(entry, "namespace", module->is_namespace);
        set_if_true(entry, "failed", module->has_failed);
        json_object_set_new(entry, "steps", parts_to_json(module->steps));
        json_object_set_new(object, module->name, entry);
    }
    return object;
}

static json_t *sites_to_json(const NamedList *sites)
{
    json_t *list = json_array();
    FOR_EACH (const ProfileSite, site, sites->items) {
        json_t *object = json_object();
        json_set_text(object, "module", site->key.module);
        json_set_text(object, "phase", site->key.phase);
        json_set_text(object, "activity", site->key.activity);
        json_set_text(object, "unit", site->key.unit);
        json_set_text(object, "line", site->key.line);
        json_set_text(object, "line_id", site->key.line_id);
        json_set_text(object, "folder", site->key.folder);
        if (site->entries)
            json_set_integer(object, "entries", site->entries);
        if (site->calls)
            json_set_integer(object, "calls", site->calls);
        json_object_set_new(object, "ns", integers_to_json(site->ns));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *edges_to_json(const NamedList *edges)
{
    json_t *list = json_array();
    FOR_EACH (const ProfileEdge, edge, edges->items)
        json_array_append_new(list, json_pack("[s? s s? b s*]", edge->from, edge->to, edge->where,
                                              edge->is_own, edge->via));
    return list;
}

static json_t *span_to_json(const ProfileSpan *span)
{
    json_t *list = json_array();
    json_array_append_new(list, json_text(span->category));
    json_array_append_new(list, json_text(span->name));
    json_array_append_new(list, json_integer(span->start_ns));
    json_array_append_new(list, json_integer(span->end_ns));
    json_array_append_new(list, json_integer(span->thread));
    return list;
}

static json_t *sample_to_json(const Profile *profile)
{
    json_t *spans = json_array();
    FOR_EACH (const ProfileSpan, span, profile->spans)
        json_array_append_new(spans, span_to_json(span));
    json_t *object = json_object();
    json_set_integer(object, "wall_ns", profile->sample_wall_ns);
    json_object_set_new(object, "spans", spans);
    return object;
}

static json_t *means_to_json(const NamedList *functions)
{
    json_t *object = json_object();
    FOR_EACH (const ProfileFunction, function, functions->items)
        json_set_integer(object, function->name, function->mean_ns);
    return object;
}

static json_t *functions_to_json(const Profile *profile)
{
    json_t *means = json_object();
    FOR_EACH (const ProfilePart, group, profile->groups->items)
        if (group->functions)
            json_object_set_new(means, group->name, means_to_json(group->functions));
    json_t *object = json_object();
    json_object_set_new(object, "wall_ns", integers_to_json(profile->sampled_ns));
    json_object_set_new(object, "groups", parts_to_json(profile->groups));
    json_object_set_new(object, "mean_ns", means);
    return object;
}

json_t *profile_to_json(const Profile *profile)
{
    json_t *object = json_object();
    json_object_set_new(object, "plain_ns", integers_to_json(profile->plain_ns));
    json_object_set_new(object, "probed_ns", integers_to_json(profile->probed_ns));
    json_object_set_new(object, "phases", parts_to_json(profile->phases));
    json_object_set_new(object, "modules", modules_to_json(profile->modules));
    json_object_set_new(object, "outside_modules_ns",
                        integers_to_json(profile->outside_modules_ns));
    if (named_list_length(profile->sites))
        json_object_set_new(object, "sites", sites_to_json(profile->sites));
    if (named_list_length(profile->edges))
        json_object_set_new(object, "edges", edges_to_json(profile->edges));
    if (named_list_length(profile->versions))
        json_object_set_new(object, "versions", texts_to_json(profile->versions));
    set_if_true(object, "abreast", profile->is_abreast);
    if (profile->spans)
        json_object_set_new(object, "sample", sample_to_json(profile));
    if (profile->sampled_ns->len)
        json_object_set_new(object, "functions", functions_to_json(profile));
    return object;
}
