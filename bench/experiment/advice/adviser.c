#include "adviser.h"

#include "../../analysis/part.h"
#include "../../launcher/interrupt.h"
#include "../../measure/instruments/profile.h"
#include "../../paths.h"
#include "../../subject/driver/output.h"
#include "../../subject/origins.h"
#include "../commands.h"

enum {
    PROFILED_ROUNDS = 12
};

static gboolean check_arm(const Arm *arm, GError **error)
{
    if (interrupt_signal())
        return FAIL(error, "interrupted");
    if (arm->status == ARM_OK)
        return TRUE;
    return FAIL(error, "'%s': %s%s%s", arm->name, arm->reason, arm->output ? "\n" : "",
                arm->output ? arm->output : "");
}

static gboolean prepare(Given *given, const char *text, const Settings *settings, GError **error)
{
    Commands commands = {.texts = (const char *[]){text, nullptr}};
    given->subjects = commands_prepare(&commands, settings, given->result, error);
    if (!given->subjects)
        return FALSE;
    given->subject = given->subjects->pdata[0];
    given->name = given->subject->arm->name;
    if (!check_arm(given->subject->arm, error))
        return FALSE;
    const Trace *trace = given->subject->seen->trace;
    if (!trace || !trace->executable)
        return FAIL(error, "'%s' runs no CPython 3.10 or later that can be profiled", given->name);
    return TRUE;
}

Given *given_new(const char *text, const Settings *settings, GError **error)
{
    Given *given = g_new(Given, 1);
    *given = (Given){
        .outputs = g_ptr_array_new_with_free_func((GDestroyNotify)output_free),
        .gone = string_set_new(),
        .result = result_new(),
    };
    if (prepare(given, text, settings, error))
        return given;
    given_free(given);
    return nullptr;
}

void given_free(Given *given)
{
    g_clear_pointer(&given->subjects, g_ptr_array_unref);
    result_free(given->result);
    g_hash_table_unref(given->gone);
    g_ptr_array_unref(given->outputs);
    g_free(given);
}

gboolean given_profile(Given *given, Bench *bench, GError **error)
{
    Subject *subject = given->subject;
    g_autoptr(Runner) runner = bench_runner(bench, given->subjects, error);
    g_auto(Plan) plan = {
        .result = given->result,
        .rule = {.most_rounds = PROFILED_ROUNDS},
        .is_unpadded = TRUE,
        .progress = bench->settings.progress,
    };
    Entry *entry = plan_add_entry(&plan, subject->arm, subject->launch);
    if (!runner || !profile_attach(nullptr, entry, origins_of(subject), error))
        return FALSE;
    runner_run(runner, &plan);
    if (!check_arm(subject->arm, error))
        return FALSE;
    given->profile = subject->arm->profile;
    given->start_ns = times_median(given->profile->probed_ns, PROFILED_ROUNDS);
    profile_add_graph(given->profile, subject->launch, origins_of(subject));
    return TRUE;
}

double given_share(const Given *given, const GArray *ns)
{
    return times_median(ns, PROFILED_ROUNDS) / given->start_ns;
}

GArray *given_activity(const Given *given, Activity activity)
{
    GArray *ns = times_new();
    FOR_EACH (const ProfileSite, site, given->profile->sites->items)
        if (activity_by_name(site->key.activity) == activity)
            times_add_all(ns, site->ns);
    return ns;
}

Advice *adviser_add(Adviser *adviser, const char *kind, const char *where, const char *what,
                    const Given *given)
{
    Advice *advice = advice_new(kind, where, what, given->name);
    advice->standing = STANDING_BY_HAND;
    g_ptr_array_add(adviser->result->advice, advice);
    return advice;
}

void adviser_withdraw(Adviser *adviser, Advice *advice)
{
    g_ptr_array_remove(adviser->result->advice, advice);
}

Change *adviser_propose(Adviser *adviser, Advice *advice, Given *given)
{
    Change *change = g_new(Change, 1);
    *change = (Change){
        .advice = advice, .given = given, .edits = g_array_new(FALSE, FALSE, sizeof(Edit))};
    advice->standing = STANDING_IN_PATCH;
    g_ptr_array_add(adviser->changes, change);
    return change;
}

void change_free(Change *change)
{
    g_array_unref(change->edits);
    g_free(change);
}

GArray *adviser_edits(const Adviser *adviser, guint count)
{
    GArray *edits = g_array_new(FALSE, FALSE, sizeof(Edit));
    for (guint i = 0; i < count; i++) {
        const Change *change = adviser->changes->pdata[i];
        if (change->advice->standing == STANDING_IN_PATCH)
            g_array_append_vals(edits, change->edits->data, change->edits->len);
    }
    return edits;
}

NamedList *adviser_overlay(const Adviser *adviser, guint count, GError **error)
{
    g_autoptr(GArray) edits = adviser_edits(adviser, count);
    return own_code_overlay(adviser->code, edits, error);
}

void adviser_announce(const Adviser *adviser, const char *step, const char *subject)
{
    g_autofree char *text = g_strjoin(" ", step, subject, nullptr);
    if (adviser->bench->settings.announce)
        adviser->bench->settings.announce(text);
}

void advice_estimate(Advice *advice, const Given *given, const GArray *ns)
{
    advice->is_estimated = TRUE;
    advice->before = arm_new("before");
    advice->after = arm_new("after");
    for (gsize round = 0; round < given->profile->probed_ns->len; round++) {
        gint64 start_ns = times_at(given->profile->probed_ns, round);
        arm_add_value(advice->before, METRIC_WALL, start_ns);
        arm_add_value(advice->after, METRIC_WALL, MAX(start_ns - times_at(ns, round), 1));
    }
}
