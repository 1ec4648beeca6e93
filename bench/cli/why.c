#include "why.h"

#include "../analysis/modules.h"
#include "../analysis/summary.h"
#include "../analysis/why.h"
#include "../measure/functions.h"
#include "../measure/interrupt.h"
#include "cache.h"
#include "commands.h"

enum {
    BUDGET_S = 30,
    LEAST_ROUNDS = 40,
    ROUNDS_AFTER_GATE = 32,
    BUDGET_AFTER_GATE_S = 30,
};

static void measure_functions(const Measuring *measuring, Result *result)
{
    if (measuring->options->no_functions || result_has_failure(result) || interrupt_signal())
        return;
    g_autoptr(GError) error = NULL;
    const char *scratch = cache_scratch("perf", &error);
    g_autofree char *file = scratch ? g_build_filename(scratch, "perf.data", NULL) : NULL;
    gint64 wall_ns = (gint64)arm_level(result->arms->pdata[0], METRIC_WALL).value;
    if (!file || !functions_measure(result, &measuring->settings, wall_ns, file, &error))
        result_add_finding(result, FINDING_NO_FUNCTIONS, error->message);
    print_progress_end();
}

void why_add_profiles(Measuring *measuring, Result *result)
{
    if (!modules_are_known(result->arms->pdata[0], result->arms->pdata[1]) || interrupt_signal())
        return;
    g_autoptr(Result) again = result_new();
    FOR_EACH (const Arm, arm, result->arms)
        result_add_same_command(again, arm);
    RoundsSettings *settings = &measuring->settings;
    settings->probed = TRUE;
    settings->rounds = ROUNDS_AFTER_GATE;
    settings->budget_s =
        MIN(settings->budget_s > 0 ? settings->budget_s : G_MAXINT, BUDGET_AFTER_GATE_S);
    settings->min_rounds = 0;
    rounds_run(measuring->rounds, again);
    print_progress_end();
    for (guint i = 0; i < again->arms->len && !result_has_failure(again); i++)
        ((Arm *)result->arms->pdata[i])->profile =
            g_steal_pointer(&((Arm *)again->arms->pdata[i])->profile);
}

static ExitStatus why(const Options *options, GError **error)
{
    g_auto(Measuring) measuring = {0};
    g_autoptr(Result) result = commands_from_operands(options, error);
    if (!result || !measuring_begin(&measuring, &verb_why, options, TRUE, error))
        return EXIT_ERROR;
    measuring.settings.probed = TRUE;
    measuring.settings.is_settled = why_is_settled;
    measuring.settings.min_rounds = LEAST_ROUNDS;
    measuring_sample(&measuring, result, BUDGET_S);
    measure_functions(&measuring, result);
    commands_observe(result, measuring.settings.timeout_s);
    return measuring_finish(&measuring, result);
}

const Verb verb_why = {
    .name = "why",
    .bit = WHY,
    .operands = "'COMMAND' ['COMMAND']",
    .summary = "Say where the time goes, or where a difference comes from",
    .description = "Breaks the start of an unmodified Python command down by phase, by module "
                   "and, where perf is installed, by C function. With two commands it ranks the "
                   "causes of their difference. Totals come from samples without the probe.",
    .examples = {"startbench why 'python3 -c \"import json\"'",
                 "startbench why 'old/bin/tool --version' 'new/bin/tool --version'"},
    .min_operands = 1,
    .max_operands = 2,
    .run = why,
};
