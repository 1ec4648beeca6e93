#include "../experiment/matrix.h"
#include "../paths.h"
#include "measuring.h"

static gboolean read_matrix(const Options *options, Matrix *matrix, GError **error)
{
    if (options->program && !options->program[0])
        return FAIL(error, "nothing follows --: give a script, -m MODULE or -c CODE");
    if (!option_choice("linkage", options->linkage, error))
        return FALSE;
    *matrix = (Matrix){
        .wanted.pythons = (const char **)options->pythons,
        .wanted.scenarios = (const char **)options->operands,
        .wanted.program = (const char **)options->program,
        .strategies = (const char **)options->strategies,
        .cold = options->cold,
    };
    for (Linkage linkage = LINKAGE_SHARED; linkage < LINKAGES; linkage++)
        if (g_strcmp0(options->linkage, linkage_names[linkage]) == 0)
            matrix->linkage = linkage;
    return TRUE;
}

static ExitStatus run(const Options *options, GError **error)
{
    g_auto(Measuring) measuring = measuring_new(&verb_run, options);
    Matrix matrix;
    if (!read_matrix(options, &matrix, error) || !measuring_begin(&measuring, error) ||
        !matrix_run(measuring.bench, &matrix, measuring.result, error))
        return EXIT_ERROR;
    return measuring_finish(&measuring);
}

static char *describe()
{
    g_autoptr(GPtrArray) shipped = scenarios_shipped(FALSE), defaults = scenarios_shipped(TRUE);
    g_autofree char *scenarios = name_some(shipped, shipped->len);
    g_autofree char *default_scenarios = name_some(defaults, defaults->len);
    g_autofree char *strategies = strategy_names_between(", ");
    return g_strdup_printf(
        "Builds and proves a driver for each python, scenario and strategy, then samples them in "
        "shuffled rounds until every change is known to 1%% or the budget ends. A STRATEGY is one "
        "of "
        "%s. A SCENARIO is a file, all, or one of %s. After -- come python's own arguments for "
        "your "
        "program. By default it measures %s on 3.11 and 3.13, and your own program on python3.",
        strategies, scenarios, default_scenarios);
}

const Verb verb_run = {
    .name = "run",
    .bit = RUN,
    .operands = "[SCENARIO]... [-- PYTHON_ARGUMENT...]",
    .summary = "Measure interpreters under each way of loading modules",
    .describe = describe,
    .examples = {"startbench run -p 3.11 -p 3.13 bare",
                 "startbench run -p .venv/bin/python -- -m black --version",
                 "startbench run -p 3.13 -s pyc -s frozen --phases asyncio"},
    .max_operands = MAX_ARMS,
    .run = run,
};
