#include "profile.h"

GArray *times_new(void)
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

static void part_free(gpointer data)
{
    ProfilePart *part = data;
    g_free(part->name);
    g_array_unref(part->ns);
    g_free(part->parent);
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

Profile *profile_new(void)
{
    Profile *profile = g_new(Profile, 1);
    *profile = (Profile){
        .plain_ns = times_new(),
        .probed_ns = times_new(),
        .phases = named_list_new(part_free),
        .modules = named_list_new(part_free),
        .outside_modules_ns = times_new(),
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
    times_add(module->ns, round, ns);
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
