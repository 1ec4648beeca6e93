#include "result.h"

const char *const arm_status_names[3] = {"ok", "skipped", "failed"};

static void series_free(gpointer data)
{
    Series *series = data;
    g_free(series->metric);
    g_array_unref(series->values);
    g_free(series);
}

static void arm_free(gpointer data)
{
    Arm *arm = data;
    char *texts[] = {arm->name,     arm->python, arm->scenario,
                     arm->strategy, arm->reason, arm->directory};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(arm->command);
    g_strfreev(arm->environment);
    json_decref(arm->facts);
    g_ptr_array_unref(arm->series);
    g_free(arm);
}

Result *result_new(void)
{
    Result *result = g_new(Result, 1);
    *result = (Result){json_object(), g_ptr_array_new_with_free_func(arm_free)};
    return result;
}

void result_free(Result *result)
{
    json_decref(result->facts);
    g_ptr_array_unref(result->arms);
    g_free(result);
}

Arm *result_add_arm(Result *result, const char *name)
{
    Arm *arm = g_new0(Arm, 1);
    arm->name = g_utf8_make_valid(name, -1);
    arm->facts = json_object();
    arm->series = g_ptr_array_new_with_free_func(series_free);
    g_ptr_array_add(result->arms, arm);
    return arm;
}

Arm *result_add_same_command(Result *result, const Arm *model)
{
    Arm *arm = result_add_arm(result, model->name);
    arm->command = g_strdupv(model->command);
    arm->environment = g_strdupv(model->environment);
    arm->inherits_environment = model->inherits_environment;
    arm->directory = g_strdup(model->directory);
    return arm;
}

void result_add_note(Result *result, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    g_autofree char *text = g_strdup_vprintf(format, list);
    va_end(list);
    g_autoptr(json_t) note = json_text(text);

    if (!json_is_array(json_object_get(result->facts, "notes")))
        json_object_set_new(result->facts, "notes", json_array());
    json_t *notes = json_object_get(result->facts, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (json_equal(json_array_get(notes, i), note))
            return;
    json_array_append(notes, note);
}

void result_set_fact(Result *result, const char *section, const char *key, json_t *value)
{
    if (!json_is_object(json_object_get(result->facts, section)))
        json_object_set_new(result->facts, section, json_object());
    g_autofree char *valid_key = g_utf8_make_valid(key, -1);
    json_object_set_new(json_object_get(result->facts, section), valid_key, value);
}

gboolean result_is_paired(const Result *result)
{
    return !json_is_false(json_object_get(result->facts, "paired"));
}

gboolean result_has_failure(const Result *result)
{
    FOR_EACH (const Arm, arm, result->arms)
        if (arm->status == ARM_FAILED)
            return TRUE;
    return FALSE;
}

const Series *arm_series(const Arm *arm, const char *metric)
{
    FOR_EACH (const Series, series, arm->series)
        if (g_str_equal(series->metric, metric))
            return series;
    return NULL;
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
        *series = (Series){g_strdup(metric), g_array_new(FALSE, FALSE, sizeof value)};
        g_ptr_array_add(arm->series, series);
    }
    g_array_append_val(series->values, value);
}

void arm_drop_metric(Arm *arm, const char *metric)
{
    g_ptr_array_remove(arm->series, (gpointer)arm_series(arm, metric));
}

void arm_set_aside(Arm *arm, ArmStatus status, const char *reason)
{
    arm->status = status;
    g_free(arm->reason);
    arm->reason = g_utf8_make_valid(reason, -1);
    g_ptr_array_set_size(arm->series, 0);
    json_object_del(arm->facts, "profile");
}

char *arm_stable_name(const Arm *arm)
{
    const char *series = json_text_at(arm->facts, "python_series");
    const char *cold = json_object_get(arm->facts, "cold") ? "cold" : NULL;
    return arm->python && series ? g_strjoin("/", series, arm->scenario, arm->strategy, cold, NULL)
                                 : g_strdup(arm->name);
}

GStrv result_series_names(const Result *result)
{
    GStrv names = g_new0(char *, result->arms->len + 1);
    /* Each name that is taken, with the last number that was put after it. */
    g_autoptr(json_t) taken = json_object();
    for (guint i = 0; i < result->arms->len; i++) {
        g_autofree char *stable = arm_stable_name(result->arms->pdata[i]);
        json_t *last = json_object_get(taken, stable);
        names[i] = g_strdup(stable);
        while (json_object_get(taken, names[i])) {
            json_integer_set(last, json_integer_value(last) + 1);
            g_free(names[i]);
            names[i] = g_strdup_printf("%s #%lld", stable, json_integer_value(last));
        }
        json_object_set_new(taken, names[i], json_integer(1));
    }
    return names;
}
