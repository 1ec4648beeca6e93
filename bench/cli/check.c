#include "../experiment/gate.h"
#include "gates.h"
#include "measuring.h"

static gboolean check_operands(const Options *options, GError **error)
{
    if (!options->base && !options->operands[1])
        return FAIL(error, "give the base command and the new one, or --base REVISION");
    return TRUE;
}

static ExitStatus check(const Options *options, GError **error)
{
    g_auto(Measuring) measuring = measuring_new(&verb_check, options);
    measuring.saves = options->output != nullptr;
    Commands commands;
    if (!check_operands(options, error) || !measuring_commands(&measuring, &commands, error) ||
        !gates_from_options(options, measuring.result, error))
        return EXIT_ERROR;
    gates_add_events(measuring.result, measuring.events);
    if (!measuring_begin(&measuring, error) ||
        !gate_run(measuring.bench, &commands, measuring.result, error) ||
        measuring_finish(&measuring) != EXIT_DONE)
        return EXIT_ERROR;
    switch (check_verdict(measuring.result)) {
    case VERDICT_PASS:
        return EXIT_DONE;
    case VERDICT_REGRESSION:
        return EXIT_REGRESSION;
    default:
        return EXIT_UNDECIDED;
    }
}

const Verb verb_check = {
    .name = "check",
    .bit = CHECK,
    .operands = "['BASE COMMAND'] 'COMMAND'",
    .summary = "Fail if a command has become slower",
    .description =
        "Samples both commands until the whole interval of the change is under the "
        "limit (exit 0) or over it (exit 1), or the budget of 60 seconds ends (exit "
        "3). With --base, one command runs in copies of a git revision and of the "
        "working tree, each with its own code and dependencies. The result is saved only with -o.",
    .examples = {"startbench check --max 2% --base origin/main 'python3 -m mytool --version'",
                 "startbench check --max 2% 'old/bin/tool --help' 'new/bin/tool --help'",
                 "startbench check --gate peak_rss_bytes=5% --base HEAD 'python3 tool.py'"},
    .min_operands = 1,
    .max_operands = 2,
    .run = check,
};
