#include "profile.h"

json_t *profile_section(json_t *parent, const char *key)
{
    if (!json_object_get(parent, key))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

void profile_set(json_t *parent, const char *key, gsize round, gint64 ns)
{
    if (!json_object_get(parent, key))
        json_object_set_new(parent, key, json_array());
    json_t *list = json_object_get(parent, key);
    while (json_array_size(list) <= round)
        json_array_append_new(list, json_integer(0));
    json_t *time = json_array_get(list, round);
    json_integer_set(time, json_integer_value(time) + ns);
}

static void add_module(json_t *modules, const TraceModule *module, gsize round)
{
    json_t *entry = profile_section(modules, module->name);
    if (!json_object_size(entry))
        json_object_set_new(entry, "parent", json_string(module->parent));
    json_t *steps = profile_section(entry, "steps");
    for (Step step = 0; step < STEP_COUNT; step++)
        if (module->step_ns[step])
            profile_set(steps, step_names[step], round, module->step_ns[step]);
}

/* The fastest sample is the least disturbed, and so the one whose spans are kept. */
static void keep_spans(json_t *profile, const Trace *trace, gint64 wall_ns)
{
    json_t *kept = json_object_get(profile, "sample");
    if (kept && json_integer_value(json_object_get(kept, "wall_ns")) <= wall_ns)
        return;
    json_t *spans = json_array();
    FOR_EACH (const TraceSpan, span, trace->spans)
        json_array_append_new(spans, json_pack("[ssIIi]", span->category, span->name,
                                               (json_int_t)span->start_ns, (json_int_t)span->end_ns,
                                               span->thread));
    json_object_set_new(profile, "sample",
                        json_pack("{sI so}", "wall_ns", (json_int_t)wall_ns, "spans", spans));
}

void profile_add_trace(Arm *arm, const Trace *trace, gint64 wall_ns)
{
    json_t *profile = profile_section(arm->facts, "profile");
    gsize round = json_array_size(json_object_get(profile, "probed_ns"));
    profile_set(profile, "probed_ns", round, wall_ns);
    json_t *modules = profile_section(profile, "modules");
    FOR_EACH (const TraceModule, module, trace->modules)
        add_module(modules, module, round);
    gint64 outside_ns = 0;
    FOR_EACH (const TracePhase, phase, trace->phases) {
        profile_set(profile_section(profile, "phases"), phase->name, round, phase->ns);
        TraceModule program = {"__main__",
                               .step_ns[STEP_EXECUTE] = phase->ns - phase->in_imports_ns};
        if (g_str_equal(phase->name, "program"))
            add_module(modules, &program, round);
        else
            outside_ns += phase->ns - phase->in_imports_ns;
    }
    profile_set(profile, "outside_modules_ns", round, outside_ns);
    keep_spans(profile, trace, wall_ns);
}

void profile_add_plain(Arm *arm, gint64 wall_ns)
{
    json_t *profile = profile_section(arm->facts, "profile");
    profile_set(profile, "plain_ns", json_array_size(json_object_get(profile, "plain_ns")),
                wall_ns);
}
