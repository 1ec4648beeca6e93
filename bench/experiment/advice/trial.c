#include "trial.h"

#include "../../analysis/savings.h"
#include "../../launcher/interrupt.h"
#include "../../subject/company.h"
#include "../../subject/driver/output.h"
#include "../../subject/level/level.h"
#include "../../subject/variant/overlay.h"

#define SEED_VARIABLE "PYTHONHASHSEED"

constexpr double LEAST_BUDGET_S = 3;

enum {
    MOST_UNCHANGED_OUTPUTS = 5,
    STARTS_FOR_ONE_CHANGE = 50,
    LEAST_ROUNDS = 12,
    ROUNDS_WITHOUT_PATCH = 5,
};

static Launch *launch_of(Variant variant)
{
    return variant.overlay ? overlay_launch(variant.launch, variant.overlay)
                           : launch_copy(variant.launch);
}

/* Output may depend on the order of a set. */
static Output *output_of(Variant variant, GError **error)
{
    g_autoptr(Launch) launch = launch_of(variant);
    if (!launch_get(launch, SEED_VARIABLE))
        launch_set_unrecorded(launch, SEED_VARIABLE, "0");
    g_autoptr(Launcher) launcher = launcher_new(STREAMS_OBSERVE, error);
    if (!launcher || !launcher_run(launcher, launch, &(LaunchReply){}, error))
        return nullptr;
    g_autoptr(GString) output = launcher_output(launcher), errors = launcher_errors(launcher);
    return output_new(&(Observation){.output = output, .errors = errors}, nullptr, nullptr);
}

static gboolean add_unchanged_output(Given *given, GError **error)
{
    Output *output = output_of((Variant){.launch = given->subject->launch}, error);
    if (output)
        g_ptr_array_add(given->outputs, output);
    else
        g_prefix_error(error, "'%s' ", given->name);
    return output != nullptr;
}

gboolean trial_behaviour(Given *given, Variant variant, GError **flaw, GError **error)
{
    if (!given->outputs->len && !add_unchanged_output(given, error))
        return FALSE;
    g_autoptr(Output) output = output_of(variant, flaw);
    if (!output) {
        g_prefix_error(flaw, "with it, '%s' ", given->name);
        return interrupt_signal() ? FAIL(error, "interrupted") : TRUE;
    }
    /* The unchanged command runs again until the line proves to vary there too. */
    for (guint repeats = 0; !output_compare(output, given->outputs, flaw); repeats++) {
        if (repeats && given->outputs->len >= MOST_UNCHANGED_OUTPUTS) {
            g_prefix_error(flaw, "it changes what '%s' prints: ", given->name);
            return TRUE;
        }
        g_clear_error(flaw);
        if (!add_unchanged_output(given, error))
            return FALSE;
    }
    return TRUE;
}

gboolean trial_behaviour_of_all(const Adviser *adviser, const NamedList *overlay, GError **flaw,
                                GError **error)
{
    FOR_EACH (Given, given, adviser->givens) {
        Variant variant = {.launch = given->subject->launch, .overlay = overlay};
        if (!*flaw && !trial_behaviour(given, variant, flaw, error))
            return FALSE;
    }
    return TRUE;
}

/* Both sides run one program, which makes its files in one way. So they need levelling only if one
 * of them writes. */
static gboolean watch(GPtrArray *subjects, Result *result, GError **error)
{
    if (!subjects_watch(subjects, BYTECODE_AS_IS, error))
        return FALSE;
    return subjects_have_written(subjects) ? level_subjects(subjects, LEVEL_VARIANTS, result, error)
                                           : TRUE;
}

/* The result has an arm for each variant. */
static gboolean measure(Bench *bench, Result *result, const Variant *variants,
                        const Measurement *measurement, GError **error)
{
    g_autoptr(GPtrArray) subjects = subjects_new();
    for (guint i = 0; i < result->arms->len; i++)
        subjects_add(subjects, result->arms->pdata[i], launch_of(variants[i]));
    if (!watch(subjects, result, error))
        return FALSE;
    for (guint i = 0; i < subjects->len; i++) {
        const Subject *subject = subjects->pdata[i];
        g_autoptr(GError) flaw = nullptr;
        if (variants[i].overlay &&
            !overlay_prove(variants[i].overlay, subject->seen->footprint, &flaw))
            arm_set_aside(subject->arm, ARM_FAILED, flaw->message);
    }
    if (!bench_measure(bench, result, subjects, measurement, error))
        return FALSE;
    return interrupt_signal() ? FAIL(error, "interrupted") : TRUE;
}

static void judge(Advice *advice)
{
    Saving saving = saving_between(advice->before, advice->after);
    if (saving.ratio.value > 1 - LEAST_SAVING)
        advice_drop(advice, "it saves under 1%");
    else if (!saving_pays(saving))
        advice_drop(advice, "its saving did not stand out from noise");
}

gboolean trial_measure(const Adviser *adviser, const Given *given, Variant before, Variant after,
                       Advice *advice, GError **error)
{
    adviser_announce(adviser, "trying", advice->where);
    Bench *bench = adviser->bench;
    g_autoptr(Result) result = result_new();
    result_add_arm(result, "before");
    result_add_arm(result, "after");
    StoppingRule rule = {
        .budget_s = MAX(STARTS_FOR_ONE_CHANGE * given->start_ns / 1e9, LEAST_BUDGET_S),
        .least_rounds = LEAST_ROUNDS,
        .is_settled = saving_is_sized,
    };
    if (bench->settings.rounds)
        rule = (StoppingRule){.most_rounds = bench->settings.rounds};
    Measurement measurement = {
        .rule = rule, .may_share = TRUE, .has_shared_enough = saving_is_decided};
    if (!measure(bench, result, (Variant[]){before, after}, &measurement, error))
        return FALSE;
    if (result_has_failure(result)) {
        advice_drop(advice, result_first_failure(result)->reason);
        return TRUE;
    }
    advice->after = g_ptr_array_steal_index(result->arms, 1);
    advice->before = g_ptr_array_steal_index(result->arms, 0);
    judge(advice);
    return TRUE;
}

gboolean trial_by_itself(const Adviser *adviser, Given *given, Variant before, Variant after,
                         Advice *advice, GError **error)
{
    g_autoptr(GError) flaw = nullptr;
    if (!trial_behaviour(given, after, &flaw, error))
        return FALSE;
    if (!flaw)
        return trial_measure(adviser, given, before, after, advice, error);
    advice_drop(advice, flaw->message);
    return TRUE;
}

gboolean trial_confirm(const Adviser *adviser, const Given *given, const NamedList *patch,
                       double budget_s, GError **error)
{
    g_autoptr(Result) result = result_new();
    g_autoptr(NamedList) unchanged = texts_new();
    Variant variants[2] = {{.launch = given->subject->launch}};
    StoppingRule rule = {.most_rounds = ROUNDS_WITHOUT_PATCH};
    result_add_arm(result, given->name);
    if (named_list_length(patch)) {
        g_autofree char *name = g_strconcat(given->name, ", patched", nullptr);
        result_add_arm(result, name)->is_patched = TRUE;
        variants[0].overlay = unchanged;
        variants[1] = (Variant){.launch = given->subject->launch, .overlay = patch};
        rule = (StoppingRule){.budget_s = MAX(budget_s, LEAST_BUDGET_S),
                              .least_rounds = 2 * LEAST_ROUNDS,
                              .is_settled = saving_is_precise};
    }
    Measurement measurement = {.rule = settings_apply(&adviser->bench->settings, rule)};
    if (!measure(adviser->bench, result, variants, &measurement, error))
        return FALSE;
    const Arm *failed = result_first_failure(result);
    if (failed)
        return FAIL(error, "'%s': %s", failed->name, failed->reason);
    result_take_arms(adviser->result, result);
    return TRUE;
}
