#include "measuring.h"

static ExitStatus run(const Options *options, GError **error)
{
    return EXIT_ERROR;
}

const Verb verb_run = {
    .name = "run",
    .bit = RUN,
    .operands = "[SCENARIO]... [-- PYTHON_ARGUMENT...]",
    .summary = "Measure interpreters under each way of loading modules",
    .description =
        "Builds and proves a driver for each python, scenario and strategy, then samples them in "
        "shuffled rounds until every change is known to 1% or the budget ends. A SCENARIO is a "
        "file, all, or one of asyncio, bare, builtin, cli, command, extension, nosite, runpy and "
        "stdlib. After -- come python's own arguments for your program. By default it measures "
        "bare, cli and nosite on 3.11 and 3.13, and your own program on python3.",
    .examples = {"startbench run -p 3.11 -p 3.13 bare",
                 "startbench run -p .venv/bin/python -- -m black --version",
                 "startbench run -p 3.13 -s pyc -s frozen --phases asyncio"},
    .max_operands = MAX_ARMS,
    .run = run,
};
