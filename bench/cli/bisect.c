#include "../experiment/bisect.h"
#include "gates.h"
#include "measuring.h"

static gboolean check_limit(const Options *options, Result *result, GError **error)
{
    if (!gates_from_options(options, result, error))
        return FALSE;
    const Gate *gate = named_list_find(result->gates, METRIC_WALL);
    return (gate && gate->limit != 1) ||
           FAIL(error, "--max cannot be 0%% or none: it is the smallest step that is looked for");
}

static ExitStatus bisect(const Options *options, GError **error)
{
    g_auto(Measuring) measuring = measuring_new(&verb_bisect, options);
    g_autoptr(GStrvBuilder) invocation = g_strv_builder_new();
    g_strv_builder_addv(invocation, (const char **)measuring.invocation);
    g_strv_builder_add(invocation, options->operands[0]);
    g_auto(GStrv) words = g_strv_builder_end(invocation);
    Commands commands = {
        .texts = (const char **)options->operands + 1,
        .build = options->build,
        .shared = (const char **)options->shared,
        .invocation = (const char **)words,
    };
    Result *result = measuring.result;
    if (!check_limit(options, result, error) || !measuring_begin(&measuring, error) ||
        !bisect_run(measuring.bench, options->operands[0], &commands, result, error) ||
        measuring_finish(&measuring) != EXIT_DONE)
        return EXIT_ERROR;
    Verdict of_ends = check_verdict(result);
    if (of_ends == VERDICT_PASS)
        return EXIT_DONE;
    const Bisection *bisection = result->bisection;
    /* A speed-up can fall short with no commit to blame. */
    gboolean demands_gain = ((const Gate *)named_list_find(result->gates, METRIC_WALL))->limit < 1;
    gboolean has_answer = bisection->is_finished &&
                          (bisection->culprits->len || bisection->has_creep || demands_gain);
    return of_ends == VERDICT_REGRESSION && has_answer ? EXIT_REGRESSION : EXIT_UNDECIDED;
}

const Verb verb_bisect = {
    .name = "bisect",
    .bit = BISECT,
    .operands = "GOOD..BAD 'COMMAND'",
    .summary = "Find the commits that made a command slower",
    .description =
        "Compares commits with each other, in copies, and names each that adds about --max or "
        "more, "
        "with its cause. Commits that do not build or run are stepped over. It exits 0 if the ends "
        "are within the limit, 1 if it found why they are not, and 3 if undecided. After an "
        "interrupt, or at the end of --budget, the same command goes on where it stopped.",
    .examples = {"startbench bisect v1.0..HEAD 'python3 -m mytool --help'"},
    .min_operands = 2,
    .max_operands = 2,
    .run = bisect,
};
