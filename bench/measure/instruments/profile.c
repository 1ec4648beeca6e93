#include "profile.h"

#include "probe.h"

static void add_module(Profile *profile, const TraceModule *module, Places *places)
{
    if (named_list_find(profile->modules, module->name))
        return;
    ProfilePart *part = profile_module(profile, module->name, module->request.parent);
    const Origin *origin = places_module(places, module->name);
    const SourceLine *place = places_of_request(places, &module->request);
    part->distribution = origin ? g_strdup(origin->distribution) : nullptr;
    part->is_own = origin && origin->is_own;
    part->is_namespace = origin && origin->is_namespace;
    part->has_failed = !module->is_loaded;
    part->requested = g_strdup(module->request.name);
    part->where = place ? g_strdup(place->text) : nullptr;
    part->is_asked_by_own = place && place->is_own;
}

static void add_to_site(Profile *profile, const TracePiece *piece, Places *places, gsize round)
{
    /* A collection is the doing of all that was allocated, and not of the line that it fell in. */
    const char *module = piece->activity == ACTIVITY_GARBAGE ? nullptr : piece->module;
    gboolean has_line = piece->stack && (module || piece->activity >= ACTIVITY_WAITING);
    const SourceLine *place = has_line ? places_of_piece(places, piece) : nullptr;
    if (module && !place && piece->activity == ACTIVITY_NONE)
        return;
    /* What a class's body has a function of the user's do is that function's work. */
    gboolean is_plain = place && place->is_in_function && !piece->count &&
                        g_strcmp0(piece->unit, operation_words(OPERATION_CLASS)->unit) == 0;
    SiteKey key = {
        .module = module,
        .phase = module ? nullptr : piece->phase->name,
        .activity = is_plain ? nullptr : activity_words(piece->activity)->name,
        .unit = is_plain ? nullptr : piece->unit,
        .line = place ? place->text : nullptr,
        .line_id = place ? place->id : nullptr,
        .folder = piece->folder,
    };
    ProfileSite *site = profile_site(profile, &key);
    times_add(site->ns, round, piece->ns);
    site->calls += piece->count;
    site->entries = MAX(site->entries, piece->entries);
}

static void add_piece(Profile *profile, const TracePiece *piece, Places *places, gsize round)
{
    add_to_site(profile, piece, places, round);
    if (!piece->module) {
        times_add(profile->outside_modules_ns, round, piece->ns);
        return;
    }
    ProfilePart *module = profile_module(profile, piece->module, nullptr);
    module->is_own |= module_is_main(module->name);
    gboolean is_garbage = piece->activity == ACTIVITY_GARBAGE;
    profile_add_step(module, is_garbage ? STEP_OF_GARBAGE : step_names[piece->step], round,
                     piece->ns);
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

void profile_add_trace(Arm *arm, const Trace *trace, Places *places, gint64 wall_ns)
{
    Profile *profile = arm_profile(arm);
    gsize round = profile->probed_ns->len;
    if (!round)
        FOR_EACH (const NamedText, version, places_versions(places)->items)
            texts_set(profile->versions, version->name, version->text);
    times_add(profile->probed_ns, round, wall_ns);
    times_add(profile->outside_modules_ns, round, 0);
    FOR_EACH (const TracePhase, phase, trace->phases)
        times_add(profile_phase(profile, phase->name)->ns, round, phase->ns);
    FOR_EACH (const TraceModule, module, trace->modules)
        add_module(profile, module, places);
    for (guint i = 0; i < trace->pieces->len; i++)
        add_piece(profile, &g_array_index(trace->pieces, TracePiece, i), places, round);
    keep_spans(profile, trace, wall_ns);
}

void profile_add_graph(Profile *profile, const Launch *launch, Places *places)
{
    g_autoptr(Probe) probe = probe_new_for_graph(nullptr);
    g_autoptr(Launcher) launcher = probe ? launcher_new(STREAMS_QUIET, nullptr) : nullptr;
    if (!launcher)
        return;
    g_autoptr(Launch) probed = launch_copy(launch);
    probe_attach(probe, probed);
    LaunchReply reply;
    if (!launcher_run(launcher, probed, &reply, nullptr))
        return;
    g_autoptr(Trace) trace = probe_collect(probe, &reply, nullptr);
    /* Some modules are loaded without any request, as by their file's path. */
    g_autoptr(GHashTable) imported = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; trace && i < trace->edges->len; i++) {
        const TraceEdge *edge = &g_array_index(trace->edges, TraceEdge, i);
        const SourceLine *place = places_of_request(places, &edge->request);
        const char *callee = places_of_callee(places, &edge->request);
        ProfileEdge kept = {
            .from = (char *)edge->request.parent,
            .to = (char *)edge->module,
            .where = place ? place->text : nullptr,
            .via = callee && g_hash_table_contains(imported, callee) ? (char *)callee : nullptr,
            .is_own = place && place->is_own,
        };
        profile_add_edge(profile, &kept);
        g_hash_table_add(imported, kept.to);
    }
}

static gboolean record_plain(void *state, const Sample *sample, GError **error)
{
    times_add(arm_profile(sample->arm)->plain_ns, sample->round, reply_wall_ns(&sample->reply));
    return TRUE;
}

typedef struct {
    Probe *probe;
    Places *places;
} Profiler;

static void profiler_free(void *state)
{
    probe_free(((Profiler *)state)->probe);
    g_free(state);
}

static gboolean record_probed(void *state, const Sample *sample, GError **error)
{
    const Profiler *profiler = state;
    g_autoptr(Trace) trace = probe_collect(profiler->probe, &sample->reply, error);
    if (trace)
        profile_add_trace(sample->arm, trace, profiler->places, reply_wall_ns(&sample->reply));
    return trace != nullptr;
}

gboolean profile_attach(Entry *plain, Entry *probed, Places *places, GError **error)
{
    Profiler profiler = {.probe = probe_new(error), .places = places};
    if (!profiler.probe)
        return FALSE;
    probe_attach(profiler.probe, probed->launch);
    if (plain)
        entry_add_instrument(plain, (Instrument){.record = record_plain});
    entry_add_instrument(probed, (Instrument){.state = g_memdup2(&profiler, sizeof profiler),
                                              .record = record_probed,
                                              .free = profiler_free});
    return TRUE;
}
