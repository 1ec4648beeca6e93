#include "subject.h"

static void subject_free(gpointer data)
{
    Subject *subject = data;
    launch_free(subject->launch);
    g_clear_pointer(&subject->seen, observation_free);
    g_clear_pointer(&subject->earlier, footprint_free);
    footprint_free(subject->history);
    g_clear_pointer(&subject->places, places_free);
    g_free(subject);
}

GPtrArray *subjects_new()
{
    return g_ptr_array_new_with_free_func(subject_free);
}

Subject *subjects_add(GPtrArray *subjects, Arm *arm, Launch *launch)
{
    Subject *subject = g_new(Subject, 1);
    *subject = (Subject){.arm = arm, .launch = launch, .history = footprint_new()};
    g_ptr_array_add(subjects, subject);
    return subject;
}

gboolean subject_is_ok(const Subject *subject)
{
    return subject->arm->status == ARM_OK;
}

void subjects_take_launches(const GPtrArray *subjects, GPtrArray *launches)
{
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        launch_free(subject->launch);
        subject->launch = g_steal_pointer(&launches->pdata[i]);
    }
}

void subject_set_seen(Subject *subject, Observation *seen)
{
    if (subject->seen) {
        g_clear_pointer(&subject->earlier, footprint_free);
        subject->earlier = g_steal_pointer(&subject->seen->footprint);
        observation_free(subject->seen);
    }
    subject->seen = seen;
    footprint_merge(subject->history, seen->footprint);
    if (seen->failure) {
        g_autofree char *message = g_strconcat("the program ", seen->failure->message, nullptr);
        arm_set_aside(subject->arm, ARM_FAILED, message);
    }
}

void subject_describe(const Subject *subject)
{
    Arm *arm = subject->arm;
    const Launch *launch = subject->launch;
    g_strfreev(arm->command);
    g_strfreev(arm->environment);
    g_free(arm->directory);
    arm->command = g_strdupv(launch->arguments);
    arm->environment = g_strdupv(launch->recorded);
    arm->inherits_environment = launch->inherits_environment;
    arm->directory = g_strdup(launch->directory);
    if (arm->modules || !subject_is_ok(subject) || !subject->seen || !subject->seen->trace)
        return;
    arm_reset_modules(arm);
    FOR_EACH (const TraceModule, module, subject->seen->trace->modules)
        if (!module->process)
            arm_add_module(arm, module->name, module->arrival, module->importer);
}

gboolean subjects_are_rivals(const Subject *one, const Subject *other)
{
    const Launch *left = one->launch, *right = other->launch;
    if (!subject_is_ok(one) || !subject_is_ok(other))
        return FALSE;
    return !g_strv_equal((const char **)left->arguments, (const char **)right->arguments) ||
           !g_strv_equal((const char **)left->recorded, (const char **)right->recorded) ||
           g_strcmp0(left->directory, right->directory) != 0;
}
