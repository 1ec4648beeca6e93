#include "../experiment/forbid.h"
#include "../experiment/gate.h"
#include "../experiment/suite.h"
#include "config.h"
#include "gates.h"
#include "measuring.h"

/* Forbidden modules are all that can be checked without a base. */
static gboolean check_without_base(const Options *options, GError **error)
{
    gboolean wants_comparison = options->gates || (options->max && gates_include_time(options));
    if (options->forbid && !wants_comparison)
        return TRUE;
    const char *wanted = options->is_suite
                             ? "set base in [tool.startbench], or give --base REVISION"
                             : "give the base command and the new one, or --base REVISION";
    return FAIL(error, "%s%s", wanted,
                options->forbid ? "; --max none checks only the forbidden modules" : "");
}

static gboolean choose_gates(const Options *options, Result *result, GError **error)
{
    if (!options->base && (options->is_suite || !options->operands[1]))
        return check_without_base(options, error);
    if (!gates_include_time(options) && !options->gates && !options->forbid)
        return FAIL(error, "--max none leaves nothing to gate on: add a --gate or --forbid");
    return gates_from_options(options, result, error);
}

static ExitStatus check(const Options *typed, GError **error)
{
    g_autoptr(Config) config = config_apply(typed, error);
    if (!config)
        return EXIT_ERROR;
    const Options *options = &config->options;
    g_auto(Measuring) measuring = measuring_new(&verb_check, options);
    measuring.saves = options->output != nullptr;
    Commands commands;
    if (!choose_gates(options, measuring.result, error) ||
        !measuring_commands(&measuring, &commands, error) ||
        !forbid_check_names(commands.forbidden, error))
        return EXIT_ERROR;
    auto run = options->is_suite && options->operands[1] ? suite_run : gate_run;
    gates_add_events(measuring.result, measuring.events);
    if (!measuring_begin(&measuring, error) ||
        !run(measuring.bench, &commands, measuring.result, error) ||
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
    .operands = "[['BASE COMMAND'] 'COMMAND']",
    .summary = "Fail if a command has become slower",
    .description = "Samples both commands until the whole interval of the change is under the "
                   "limit (exit 0) or over it (exit 1), or the budget of 60 seconds ends (exit "
                   "3). With --base, one command runs in copies of a git revision and of the "
                   "working tree, each with its own code and dependencies. Unless two commands are "
                   "given, [tool.startbench] in pyproject.toml supplies the commands and options "
                   "that are left out. The result is saved only with -o.",
    .examples = {"startbench check", "startbench check --forbid pandas 'python3 -m mytool --help'",
                 "startbench check --max 2% --base origin/main 'python3 -m mytool --version'",
                 "startbench check --max 2% 'old/bin/tool --help' 'new/bin/tool --help'"},
    .min_operands = 0,
    .max_operands = 2,
    .run = check,
};
