#include "../experiment/compare.h"
#include "measuring.h"

static ExitStatus compare(const Options *options, GError **error)
{
    g_auto(Measuring) measuring = measuring_new(&verb_compare, options);
    Commands commands;
    if (!measuring_commands(&measuring, &commands, error) || !measuring_begin(&measuring, error) ||
        !compare_run(measuring.bench, &commands, measuring.result, error))
        return EXIT_ERROR;
    return measuring_finish(&measuring);
}

const Verb verb_compare = {
    .name = "compare",
    .bit = COMPARE,
    .operands = "'COMMAND' 'COMMAND'...",
    .summary = "Compare any commands with the first",
    .description = "Samples the commands in shuffled rounds until each change is known to 1% or "
                   "the budget ends. A COMMAND is split as a shell would split it, and runs "
                   "without one. For Python commands, the modules added and removed are listed. "
                   "With --base, one command is compared with itself in a git revision.",
    .examples = {"startbench compare 'python3 -c pass' 'python3 -c \"import json\"'",
                 "startbench compare -n old -n new 'old/bin/tool --help' 'new/bin/tool --help'",
                 "startbench compare --base origin/main 'python3 -m mytool --help'"},
    .min_operands = 1,
    .max_operands = MAX_ARMS,
    .run = compare,
};
