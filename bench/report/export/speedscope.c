/* For speedscope: a profile of each arm that `why` measured. A stack is the chain of imports, then
 * any line, then any activity. Its weight is a mean over the rounds, since means add up. */
#include "format.h"

enum {
    /* A damaged file may hold a cycle. */
    MOST_DEPTH = 200
};

typedef struct {
    const Profile *profile;
    json_t *frames, *frame_numbers; /* shared by all profiles */
    json_t *samples, *weights;
    double total_ns;
} Writer;

static json_t *frame_number(const Writer *writer, const char *name)
{
    if (!json_object_get(writer->frame_numbers, name)) {
        json_set_integer(writer->frame_numbers, name, (gint64)json_array_size(writer->frames));
        json_array_append_new(writer->frames, json_pack("{ss}", "name", name));
    }
    return json_object_get(writer->frame_numbers, name);
}

static double mean_ns(const Writer *writer, const GArray *times)
{
    double sum = 0;
    for (guint round = 0; round < times->len; round++)
        sum += (double)times_at(times, round);
    return sum / MAX(writer->profile->probed_ns->len, 1);
}

static json_t *stack_of_imports(const Writer *writer, const char *name)
{
    json_t *stack = json_array();
    for (int depth = 0; name && depth < MOST_DEPTH; depth++) {
        json_array_insert(stack, 0, frame_number(writer, name));
        const ProfilePart *module = named_list_find(writer->profile->modules, name);
        name = module ? module->parent : nullptr;
    }
    return stack;
}

/* Steals `stack`. */
static void add_sample(Writer *writer, json_t *stack, double ns)
{
    if (ns < 1) {
        json_decref(stack);
        return;
    }
    json_array_append_new(writer->samples, stack);
    json_array_append_new(writer->weights, json_real(ns));
    writer->total_ns += ns;
}

static void add_samples(Writer *writer)
{
    g_autoptr(json_t) in_sites = json_object();
    FOR_EACH (const ProfileSite, site, writer->profile->sites->items) {
        const SiteKey *key = &site->key;
        double ns = mean_ns(writer, site->ns);
        json_t *stack = stack_of_imports(writer, key->module);
        const char *below[] = {key->phase, key->line, key->activity};
        for (gsize i = 0; i < G_N_ELEMENTS(below); i++)
            if (below[i])
                json_array_append(stack, frame_number(writer, below[i]));
        add_sample(writer, stack, ns);
        if (key->module)
            json_set_real(in_sites, key->module,
                          json_real_value(json_object_get(in_sites, key->module)) + ns);
    }
    FOR_EACH (const ProfilePart, module, writer->profile->modules->items)
        add_sample(writer, stack_of_imports(writer, module->name),
                   mean_ns(writer, module->ns) -
                       json_real_value(json_object_get(in_sites, module->name)));
}

static json_t *profile_of(const Arm *arm, json_t *frames, json_t *frame_numbers)
{
    Writer writer = {
        .profile = arm->profile,
        .frames = frames,
        .frame_numbers = frame_numbers,
        .samples = json_array(),
        .weights = json_array(),
    };
    add_samples(&writer);
    json_t *profile = json_object();
    json_set_text(profile, "type", "sampled");
    json_set_text(profile, "name", arm->name);
    json_set_text(profile, "unit", "nanoseconds");
    json_set_integer(profile, "startValue", 0);
    json_set_real(profile, "endValue", writer.total_ns);
    json_object_set_new(profile, "samples", writer.samples);
    json_object_set_new(profile, "weights", writer.weights);
    return profile;
}

static gboolean write_speedscope(const Export *export, GString *out, GError **error)
{
    if (!export_why(export))
        return FAIL(error, "it holds no profile: make one with 'startbench why'");
    g_autoptr(json_t) frame_numbers = json_object();
    json_t *frames = json_array(), *profiles = json_array();
    FOR_EACH (const Arm, arm, export->arms)
        if (arm->profile)
            json_array_append_new(profiles, profile_of(arm, frames, frame_numbers));
    g_autoptr(json_t) root = json_object();
    json_set_text(root, "$schema", "https://www.speedscope.app/file-format-schema.json");
    json_set_text(root, "exporter", "startbench " STARTBENCH_VERSION);
    json_object_set_new(root, "shared", json_pack("{so}", "frames", frames));
    json_object_set_new(root, "profiles", profiles);
    g_autofree char *text = json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(12));
    g_string_append_printf(out, "%s\n", text);
    return TRUE;
}

const Format format_speedscope = {.name = "speedscope", .write = write_speedscope};
