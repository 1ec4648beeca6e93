#include "commands.h"
#include "measuring.h"

static const double BUDGET_PER_COMMAND_S = 3;

static ExitStatus compare(const Options *options, GError **error)
{
    g_auto(Measuring) measuring = {0};
    g_autoptr(Result) result = commands_from_operands(options, error);
    if (!result || !measuring_begin(&measuring, &verb_compare, options, TRUE, error))
        return EXIT_ERROR;
    measuring_sample(&measuring, result, BUDGET_PER_COMMAND_S * result->arms->len);
    commands_observe(result, measuring.settings.timeout_s);
    return measuring_finish(&measuring, result);
}

const Verb verb_compare = {
    .name = "compare",
    .bit = COMPARE,
    .operands = "'COMMAND' 'COMMAND'...",
    .summary = "Compare any commands with the first",
    .description = "Samples the commands in shuffled rounds until each change is known to 1% or "
                   "the budget ends. A COMMAND is split as a shell would split it, and runs "
                   "without one. For Python commands, the modules added and removed are listed.",
    .examples = {"startbench compare 'python3 -c pass' 'python3 -c \"import json\"'",
                 "startbench compare -n old -n new 'old/bin/tool --help' 'new/bin/tool --help'"},
    .min_operands = 1,
    .max_operands = MAX_ARMS,
    .run = compare,
};
