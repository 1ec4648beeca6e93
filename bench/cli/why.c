#include "../experiment/explain.h"
#include "measuring.h"

static ExitStatus why(const Options *options, GError **error)
{
    g_auto(Measuring) measuring = measuring_new(&verb_why, options);
    Explanation explanation = {};
    if (options->functions || options->no_functions)
        explanation.functions = flag_of(!options->no_functions);
    if (!measuring_commands(&measuring, &explanation.commands, error) ||
        !measuring_begin(&measuring, error) ||
        !explain_run(measuring.bench, &explanation, measuring.result, error))
        return EXIT_ERROR;
    return measuring_finish(&measuring);
}

const Verb verb_why = {
    .name = "why",
    .bit = WHY,
    .operands = "'COMMAND' ['COMMAND']",
    .summary = "Say where the time goes, or where a difference comes from",
    .description =
        "Names the imports, activities and lines that an unmodified Python command spends "
        "its start on. With two commands, or with --base, it names the causes of the "
        "difference. Totals come from starts that are not profiled.",
    .examples = {"startbench why 'python3 -m mytool --help'",
                 "startbench why --base origin/main 'python3 -m mytool --help'",
                 "startbench why 'old/bin/tool --version' 'new/bin/tool --version'"},
    .min_operands = 1,
    .max_operands = 2,
    .run = why,
};
