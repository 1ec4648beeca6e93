#include "read.h"

void read_times(const json_t *list, GArray *times)
{
    g_array_set_size(times, json_array_size(list));
    for (guint round = 0; round < times->len; round++)
        g_array_index(times, gint64, round) = json_integer_value(json_array_get(list, round));
}

static void read_phases(json_t *phases, Profile *profile)
{
    const char *name;
    json_t *list;
    json_object_foreach (phases, name, list)
        read_times(list, profile_phase(profile, name)->ns);
}

static void read_steps(json_t *steps, ProfilePart *module)
{
    const char *name;
    json_t *list;
    json_object_foreach (steps, name, list) {
        GArray *times = profile_step(module, name)->ns;
        read_times(list, times);
        if (!g_str_equal(name, STEP_OF_GARBAGE))
            times_add_all(module->ns, times);
    }
}

static void read_modules(json_t *modules, Profile *profile)
{
    const char *name;
    json_t *object;
    json_object_foreach (modules, name, object) {
        ProfilePart *module = profile_module(profile, name, json_text_at(object, "parent"));
        read_steps(json_object_get(object, "steps"), module);
        module->where = g_strdup(json_text_at(object, "where"));
        module->requested = g_strdup(json_text_at(object, "requested"));
        module->distribution = g_strdup(json_text_at(object, "distribution"));
        module->is_own = json_is_true(json_object_get(object, "own"));
        module->is_asked_by_own = json_is_true(json_object_get(object, "asked_by_own"));
        module->is_namespace = json_is_true(json_object_get(object, "namespace"));
        module->has_failed = json_is_true(json_object_get(object, "failed"));
    }
}

static void read_site(const json_t *object, Profile *profile)
{
    SiteKey key = {
        .module = json_text_at(object, "module"),
        .phase = json_text_at(object, "phase"),
        .activity = json_text_at(object, "activity"),
        .unit = json_text_at(object, "unit"),
        .line = json_text_at(object, "line"),
        .line_id = json_text_at(object, "line_id"),
        .folder = json_text_at(object, "folder"),
    };
    if (!key.line || !key.line_id)
        key.line_id = key.line;
    ProfileSite *site = profile_site(profile, &key);
    g_autoptr(GArray) times = times_new();
    read_times(json_object_get(object, "ns"), times);
    times_add_all(site->ns, times);
    site->calls = json_integer_value(json_object_get(object, "calls"));
    site->entries = json_integer_value(json_object_get(object, "entries"));
}

static void read_edge(const json_t *list, Profile *profile)
{
    ProfileEdge edge = {
        .via = (char *)json_string_value(json_array_get(list, 4)),
        .from = (char *)json_string_value(json_array_get(list, 0)),
        .to = (char *)json_string_value(json_array_get(list, 1)),
        .where = (char *)json_string_value(json_array_get(list, 2)),
        .is_own = json_is_true(json_array_get(list, 3)),
    };
    if (edge.to)
        profile_add_edge(profile, &edge);
}

static void read_places(const json_t *object, Profile *profile)
{
    size_t i;
    const char *name;
    json_t *each;
    json_array_foreach (json_object_get(object, "sites"), i, each)
        read_site(each, profile);
    json_array_foreach (json_object_get(object, "edges"), i, each)
        read_edge(each, profile);
    json_object_foreach (json_object_get(object, "versions"), name, each)
        texts_set(profile->versions, name, json_string_value(each));
}

static void read_span(json_t *list, Profile *profile)
{
    const char *category, *name;
    json_int_t start_ns, end_ns, thread;
    if (json_unpack(list, "[ssIII]", &category, &name, &start_ns, &end_ns, &thread) < 0)
        return;
    if (start_ns < 0 || end_ns < start_ns || thread < 0 || thread > G_MAXINT16)
        return;
    ProfileSpan span = {
        .category = (char *)category,
        .name = (char *)name,
        .start_ns = start_ns,
        .end_ns = end_ns,
        .thread = thread,
    };
    profile_add_span(profile, &span);
}

static void read_sample(const json_t *sample, Profile *profile)
{
    const json_t *spans = json_object_get(sample, "spans");
    if (!spans)
        return;
    profile_begin_sample(profile, json_integer_value(json_object_get(sample, "wall_ns")));
    for (size_t i = 0; i < json_array_size(spans); i++)
        read_span(json_array_get(spans, i), profile);
}

static void read_means(json_t *means, ProfilePart *group)
{
    const char *name;
    json_t *mean;
    json_object_foreach (means, name, mean)
        profile_function(group, name)->mean_ns = json_integer_value(mean);
}

static void read_functions(const json_t *functions, Profile *profile)
{
    read_times(json_object_get(functions, "wall_ns"), profile->sampled_ns);
    const json_t *means = json_object_get(functions, "mean_ns");
    json_t *groups = json_object_get(functions, "groups");
    const char *name;
    json_t *list;
    json_object_foreach (groups, name, list) {
        ProfilePart *group = profile_group(profile, name);
        read_times(list, group->ns);
        read_means(json_object_get(means, name), group);
    }
}

Profile *read_profile(json_t *object)
{
    Profile *profile = profile_new();
    read_times(json_object_get(object, "plain_ns"), profile->plain_ns);
    read_times(json_object_get(object, "probed_ns"), profile->probed_ns);
    read_times(json_object_get(object, "outside_modules_ns"), profile->outside_modules_ns);
    profile->is_abreast = json_is_true(json_object_get(object, "abreast"));
    read_phases(json_object_get(object, "phases"), profile);
    read_modules(json_object_get(object, "modules"), profile);
    read_places(object, profile);
    read_sample(json_object_get(object, "sample"), profile);
    read_functions(json_object_get(object, "functions"), profile);
    return profile;
}
