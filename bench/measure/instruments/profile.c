#include "profile.h"

#include "../../../drivers/phase_names.h"
#include "probe.h"

static void add_module(Profile *profile, const TraceModule *module, gsize round)
{
    ProfilePart *part = profile_module(profile, module->name, module->parent);
    for (Step step = 0; step < STEP_COUNT; step++)
        if (module->step_ns[step])
            profile_add_step(part, step_names[step], round, module->step_ns[step]);
}

/* The fastest sample is the least disturbed, and so the one whose spans are kept. */
static void keep_spans(Profile *profile, const Trace *trace, gint64 wall_ns)
{
    if (profile->spans && profile->sample_wall_ns <= wall_ns)
        return;
    profile_begin_sample(profile, wall_ns);
    FOR_EACH (const TraceSpan, span, trace->spans) {
        ProfileSpan kept = {
            .category = (char *)span->category,
            .name = (char *)span->name,
            .start_ns = span->start_ns,
            .end_ns = span->end_ns,
            .thread = span->thread,
        };
        profile_add_span(profile, &kept);
    }
}

void profile_add_trace(Arm *arm, const Trace *trace, gint64 wall_ns)
{
    Profile *profile = arm_profile(arm);
    gsize round = profile->probed_ns->len;
    times_add(profile->probed_ns, round, wall_ns);
    FOR_EACH (const TraceModule, module, trace->modules)
        add_module(profile, module, round);
    gint64 outside_ns = 0;
    FOR_EACH (const TracePhase, phase, trace->phases) {
        times_add(profile_phase(profile, phase->name)->ns, round, phase->ns);
        gint64 own_ns = phase->ns - phase->in_imports_ns;
        TraceModule program = {.name = "__main__", .step_ns[STEP_EXECUTE] = own_ns};
        if (phase_by_name(phase->name) == PHASE_PROGRAM)
            add_module(profile, &program, round);
        else
            outside_ns += own_ns;
    }
    times_add(profile->outside_modules_ns, round, outside_ns);
    keep_spans(profile, trace, wall_ns);
}

static gboolean record_plain(void *state, const Sample *sample, GError **error)
{
    times_add(arm_profile(sample->arm)->plain_ns, sample->round, reply_wall_ns(&sample->reply));
    return TRUE;
}

static gboolean record_probed(void *probe, const Sample *sample, GError **error)
{
    g_autoptr(Trace) trace = probe_collect(probe, &sample->reply, error);
    if (trace)
        profile_add_trace(sample->arm, trace, reply_wall_ns(&sample->reply));
    return trace != NULL;
}

gboolean profile_attach(Entry *plain, Entry *probed, GError **error)
{
    Probe *probe = probe_new(error);
    if (!probe)
        return FALSE;
    probe_attach(probe, probed->launch);
    if (plain)
        entry_add_instrument(plain, (Instrument){.record = record_plain});
    entry_add_instrument(
        probed,
        (Instrument){.state = probe, .record = record_probed, .free = (GDestroyNotify)probe_free});
    return TRUE;
}
