#include "arm.h"

#include "message.h"

const char *const arm_status_names[ARM_STATUSES] = {
    [ARM_OK] = "ok",
    [ARM_SKIPPED] = "skipped",
    [ARM_FAILED] = "failed",
};

const char *const linkage_names[LINKAGES] = {
    [LINKAGE_SHARED] = "shared",
    [LINKAGE_PRELOAD] = "preload",
};

static void series_free(gpointer data)
{
    Series *series = data;
    g_free(series->metric);
    g_array_unref(series->values);
    g_free(series);
}

static void module_free(gpointer data)
{
    Module *module = data;
    g_free(module->name);
    g_free(module->arrival);
    g_free(module->importer);
    g_free(module);
}

Arm *arm_new(const char *name)
{
    Arm *arm = g_new0(Arm, 1);
    arm->name = g_utf8_make_valid(name, -1);
    arm->series = g_ptr_array_new_with_free_func(series_free);
    arm->shared_ns = times_new();
    return arm;
}

void arm_free(Arm *arm)
{
    g_free(arm->name);
    g_free(arm->python);
    g_free(arm->scenario);
    g_free(arm->strategy);
    g_free(arm->python_series);
    g_free(arm->reason);
    g_free(arm->output);
    g_strfreev(arm->command);
    g_strfreev(arm->environment);
    g_free(arm->directory);
    named_list_free(arm->modules);
    g_clear_pointer(&arm->forbidden, g_ptr_array_unref);
    g_ptr_array_unref(arm->series);
    g_array_unref(arm->shared_ns);
    profile_free(arm->profile);
    g_free(arm);
}

const Series *arm_series(const Arm *arm, const char *metric)
{
    FOR_EACH (const Series, series, arm->series)
        if (g_str_equal(series->metric, metric))
            return series;
    return nullptr;
}

guint arm_rounds(const Arm *arm)
{
    const Series *wall = arm_series(arm, METRIC_WALL);
    return wall ? wall->values->len : 0;
}

void arm_add_value(Arm *arm, const char *metric, gint64 value)
{
    Series *series = (Series *)arm_series(arm, metric);
    if (!series) {
        series = g_new(Series, 1);
        *series =
            (Series){.metric = g_strdup(metric), .values = g_array_new(FALSE, FALSE, sizeof value)};
        g_ptr_array_add(arm->series, series);
    }
    g_array_append_val(series->values, value);
}

void arm_drop_metric(Arm *arm, const char *metric)
{
    g_ptr_array_remove(arm->series, (gpointer)arm_series(arm, metric));
}

void arm_set_reason(Arm *arm, const char *message)
{
    /* `message` may be the present reason. */
    char *reason = message_summary(message);
    char *output = message_quotation(message);
    g_free(arm->reason);
    g_free(arm->output);
    arm->reason = reason;
    arm->output = output;
}

void arm_set_aside(Arm *arm, ArmStatus status, const char *message)
{
    arm->status = status;
    arm_set_reason(arm, message);
    g_ptr_array_set_size(arm->series, 0);
    g_array_set_size(arm->shared_ns, 0);
    g_clear_pointer(&arm->profile, profile_free);
}

void arm_reset_modules(Arm *arm)
{
    named_list_free(arm->modules);
    arm->modules = named_list_new(module_free);
}

static void update_text(char **field, const char *text)
{
    if (!text)
        return;
    g_free(*field);
    *field = g_utf8_make_valid(text, -1);
}

void arm_add_module(Arm *arm, const char *name, const char *arrival, const char *importer)
{
    if (!arm->modules)
        arm_reset_modules(arm);
    g_autofree char *valid_name = g_utf8_make_valid(name, -1);
    Module *module = named_list_find(arm->modules, valid_name);
    if (!module) {
        module = g_new0(Module, 1);
        module->name = g_steal_pointer(&valid_name);
        named_list_add(arm->modules, module);
    }
    update_text(&module->arrival, arrival);
    update_text(&module->importer, importer);
}

Profile *arm_profile(Arm *arm)
{
    if (!arm->profile)
        arm->profile = profile_new();
    return arm->profile;
}

char *arm_stable_name(const Arm *arm)
{
    if (!arm->python || !arm->python_series)
        return g_strdup(arm->name);
    const char *suffix = arm->cold.files ? "/cold" : "";
    return g_strdup_printf("%s/%s/%s%s", arm->python_series, arm->scenario, arm->strategy, suffix);
}

/* An event may be named "faults", as a phase's own metric is. */
char *metric_of_phase_count(const char *phase, const char *event)
{
    return g_strdup_printf(METRIC_PHASE_PREFIX "%s_%s%s", phase, event,
                           g_str_equal(event, "faults") ? "_event" : "");
}
