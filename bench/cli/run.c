#include "measuring.h"
#include "prepare.h"

static const double BUDGET_PER_ARM_S = 1.2, LEAST_BUDGET_S = 10;

static gboolean check_text(GStrv words, GError **error)
{
    for (char **word = words; word && *word; word++)
        if (!g_utf8_validate(*word, -1, NULL))
            return FAIL(error, "%s is not UTF-8, which a result cannot record", *word);
    return TRUE;
}

static gboolean check_request(const Options *options, GError **error)
{
    if (options->program && !options->program[0])
        return FAIL(error, "nothing follows --: give a script, -m MODULE or -c CODE");
    return option_choice("linkage", options->linkage, error) &&
           check_text(options->pythons, error) && check_text(options->operands, error) &&
           check_text(options->program, error);
}

static json_t *request(const Options *options, const Measuring *measuring)
{
    return json_pack("{so so so so ss sf si sb}", "pythons",
                     json_text_array((const char **)options->pythons), "strategies",
                     json_text_array((const char **)options->strategies), "scenarios",
                     json_text_array((const char **)options->operands), "arguments",
                     json_text_array((const char **)options->program), "linkage",
                     options->linkage ? options->linkage : "", "timeout_s",
                     measuring->settings.timeout_s, "max_arms", MAX_ARMS, "cold", options->cold);
}

static ExitStatus run(const Options *options, GError **error)
{
    g_auto(Measuring) measuring = {0};
    if (!check_request(options, error) ||
        !measuring_begin(&measuring, &verb_run, options, TRUE, error))
        return EXIT_ERROR;
    g_autoptr(json_t) plan = prepare_call("plan", request(options, &measuring), error);
    g_autoptr(Result) result = plan ? result_from_json(plan, error) : NULL;
    if (!result)
        return EXIT_ERROR;
    measuring_sample(&measuring, result, MAX(BUDGET_PER_ARM_S * result->arms->len, LEAST_BUDGET_S));
    return measuring_finish(&measuring, result);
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
