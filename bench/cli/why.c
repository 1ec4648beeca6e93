#include "../experiment/explain.h"
#include "measuring.h"

static ExitStatus why(const Options *options, GError **error)
{
    g_auto(Measuring) measuring = measuring_new(&verb_why, options);
    Explanation explanation = {
        .commands = commands_from_options(options),
        .skips_functions = options->no_functions,
    };
    if (!measuring_begin(&measuring, error) ||
        !explain_run(measuring.bench, &explanation, measuring.result, error))
        return EXIT_ERROR;
    return measuring_finish(&measuring);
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
