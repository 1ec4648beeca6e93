#include "profile.h"

GArray *times_new()
{
    return g_array_new(FALSE, TRUE, sizeof(gint64));
}

void times_add(GArray *times, gsize round, gint64 ns)
{
    if (times->len <= round)
        g_array_set_size(times, round + 1);
    gint64 *sum = &g_array_index(times, gint64, round);
    /* A file may hold any integers. */
    if (__builtin_add_overflow(*sum, ns, sum))
        *sum = ns > 0 ? G_MAXINT64 : G_MININT64;
}

void times_add_all(GArray *times, const GArray *more)
{
    /* Backwards, so that the list grows once. */
    for (guint round = more->len; round-- > 0;)
        times_add(times, round, times_at(more, round));
}

static void site_free(gpointer data)
{
    ProfileSite *site = data;
    g_free(site->name);
    g_array_unref(site->ns);
    g_free(site);
}

static void edge_free(gpointer data)
{
    ProfileEdge *edge = data;
    g_free(edge->name);
    g_free(edge->from);
    g_free(edge->to);
    g_free(edge->where);
    g_free(edge->via);
    g_free(edge);
}

static void part_free(gpointer data)
{
    ProfilePart *part = data;
    g_free(part->name);
    g_array_unref(part->ns);
    g_free(part->parent);
    g_free(part->where);
    g_free(part->requested);
    g_free(part->distribution);
    named_list_free(part->steps);
    named_list_free(part->functions);
    g_free(part);
}

static void function_free(gpointer data)
{
    ProfileFunction *function = data;
    g_free(function->name);
    g_free(function);
}

static void span_free(gpointer data)
{
    ProfileSpan *span = data;
    g_free(span->category);
    g_free(span->name);
    g_free(span);
}

Profile *profile_new()
{
    Profile *profile = g_new(Profile, 1);
    *profile = (Profile){
        .plain_ns = times_new(),
        .probed_ns = times_new(),
        .phases = named_list_new(part_free),
        .modules = named_list_new(part_free),
        .outside_modules_ns = times_new(),
        .sites = named_list_new(site_free),
        .edges = named_list_new(edge_free),
        .versions = texts_new(),
        .strings = g_string_chunk_new(1 << 12),
        .sampled_ns = times_new(),
        .groups = named_list_new(part_free),
    };
    return profile;
}

void profile_free(Profile *profile)
{
    if (!profile)
        return;
    g_array_unref(profile->plain_ns);
    g_array_unref(profile->probed_ns);
    named_list_free(profile->phases);
    named_list_free(profile->modules);
    g_array_unref(profile->outside_modules_ns);
    g_clear_pointer(&profile->spans, g_ptr_array_unref);
    named_list_free(profile->sites);
    named_list_free(profile->edges);
    named_list_free(profile->versions);
    g_string_chunk_free(profile->strings);
    g_array_unref(profile->sampled_ns);
    named_list_free(profile->groups);
    g_free(profile);
}

static ProfilePart *find_or_add_part(NamedList *parts, const char *name)
{
    ProfilePart *part = named_list_find(parts, name);
    if (part)
        return part;
    part = g_new(ProfilePart, 1);
    *part = (ProfilePart){.name = g_strdup(name), .ns = times_new()};
    return named_list_add(parts, part);
}

ProfilePart *profile_phase(Profile *profile, const char *name)
{
    return find_or_add_part(profile->phases, name);
}

ProfilePart *profile_module(Profile *profile, const char *name, const char *parent)
{
    ProfilePart *module = find_or_add_part(profile->modules, name);
    if (!module->steps) {
        module->steps = named_list_new(part_free);
        module->parent = g_strdup(parent);
    }
    return module;
}

ProfilePart *profile_step(ProfilePart *module, const char *name)
{
    return find_or_add_part(module->steps, name);
}

ProfilePart *profile_group(Profile *profile, const char *name)
{
    return find_or_add_part(profile->groups, name);
}

ProfileFunction *profile_function(ProfilePart *group, const char *name)
{
    if (!group->functions)
        group->functions = named_list_new(function_free);
    ProfileFunction *function = named_list_find(group->functions, name);
    if (function)
        return function;
    function = g_new(ProfileFunction, 1);
    *function = (ProfileFunction){.name = g_strdup(name)};
    return named_list_add(group->functions, function);
}

void profile_add_step(ProfilePart *module, const char *step, gsize round, gint64 ns)
{
    times_add(profile_step(module, step)->ns, round, ns);
    if (!g_str_equal(step, STEP_OF_GARBAGE))
        times_add(module->ns, round, ns);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *keep(Profile *profile, const char *text)
{
    return text ? g_string_chunk_insert_const(profile->strings, text) : nullptr;
}

ProfileSite *profile_site(Profile *profile, const SiteKey *key)
{
    g_autofree char *name =
        g_strjoin("\n", or_empty(key->module), or_empty(key->phase), or_empty(key->activity),
                  or_empty(key->unit), or_empty(key->line), or_empty(key->folder), nullptr);
    ProfileSite *site = named_list_find(profile->sites, name);
    if (site)
        return site;
    site = g_new(ProfileSite, 1);
    *site = (ProfileSite){.name = g_steal_pointer(&name), .ns = times_new()};
    site->key = (SiteKey){
        .module = keep(profile, key->module),
        .phase = keep(profile, key->phase),
        .activity = keep(profile, key->activity),
        .unit = keep(profile, key->unit),
        .line = keep(profile, key->line),
        .line_id = keep(profile, key->line_id),
        .folder = keep(profile, key->folder),
    };
    return named_list_add(profile->sites, site);
}

void profile_add_edge(Profile *profile, const ProfileEdge *edge)
{
    g_autofree char *name =
        g_strjoin("\n", or_empty(edge->from), edge->to, or_empty(edge->where), edge->via, nullptr);
    if (named_list_find(profile->edges, name))
        return;
    ProfileEdge copy = {
        .name = g_steal_pointer(&name),
        .from = g_strdup(edge->from),
        .to = g_strdup(edge->to),
        .where = g_strdup(edge->where),
        .via = g_strdup(edge->via),
        .is_own = edge->is_own,
    };
    named_list_add(profile->edges, g_memdup2(&copy, sizeof copy));
}

static gboolean is_rare(const ProfileSite *site, guint rounds)
{
    guint seen = 0;
    for (guint round = 0; round < site->ns->len; round++)
        seen += times_at(site->ns, round) != 0;
    return seen * 4 < rounds;
}

void profile_drop_rare_lines(Profile *profile)
{
    g_autoptr(NamedList) sites = profile->sites;
    profile->sites = named_list_new(site_free);
    FOR_EACH (const ProfileSite, site, sites->items) {
        SiteKey key = site->key;
        if (is_rare(site, profile->probed_ns->len))
            key.line = key.line_id = key.folder = nullptr;
        if (key.module && !key.line && !key.activity)
            continue;
        ProfileSite *kept = profile_site(profile, &key);
        times_add_all(kept->ns, site->ns);
        kept->calls += site->calls;
        kept->entries = key.folder ? site->entries : 0;
    }
}

const char *module_process(const char *name)
{
    const char *joint = strstr(name, IN_PROCESS);
    return joint ? joint + strlen(IN_PROCESS) : nullptr;
}

char *module_bare_name(const char *name)
{
    const char *joint = strstr(name, IN_PROCESS);
    return joint ? g_strndup(name, joint - name) : g_strdup(name);
}

gboolean module_is_main(const char *name)
{
    return g_str_equal(name, MAIN_MODULE) || g_str_has_prefix(name, MAIN_MODULE IN_PROCESS);
}

const char *module_without_vendor(const char *name)
{
    static const char *const folders[] = {"._vendor.", ".vendor.", ".vendored.", "._vendored."};
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
        const char *found = strstr(name, folders[i]);
        if (found)
            return found + strlen(folders[i]);
    }
    return name;
}

char *profile_package(const Profile *profile, const char *module)
{
    const char *end = module_without_vendor(module);
    for (;; end++) {
        end += strcspn(end, ". ");
        g_autofree char *package = g_strndup(module, end - module);
        const ProfilePart *part = named_list_find(profile->modules, package);
        /* importlib is always loaded, and its large parts have nothing to do with each other. */
        gboolean is_shared = (part && part->is_namespace) || g_str_equal(package, "importlib");
        if (*end != '.' || !is_shared)
            return g_steal_pointer(&package);
    }
}

void profile_begin_sample(Profile *profile, gint64 wall_ns)
{
    g_clear_pointer(&profile->spans, g_ptr_array_unref);
    profile->spans = g_ptr_array_new_with_free_func(span_free);
    profile->sample_wall_ns = wall_ns;
}

void profile_add_span(Profile *profile, const ProfileSpan *span)
{
    ProfileSpan *copy = g_memdup2(span, sizeof *span);
    copy->category = g_strdup(span->category);
    copy->name = g_strdup(span->name);
    g_ptr_array_add(profile->spans, copy);
}
