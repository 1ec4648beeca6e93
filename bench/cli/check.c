#include "../measure/interrupt.h"
#include "../measure/simulate.h"
#include "cache.h"
#include "commands.h"
#include "gates.h"
#include "prepare.h"
#include "why.h"

static const double DEFAULT_BUDGET_S = 60;

static Result *revision_arms(const Options *options, const Measuring *measuring, GError **error)
{
    g_autoptr(Result) typed = result_new();
    const char *scratch = cache_scratch("sides", error);
    if (!scratch || !commands_add(typed, options->operands[0], error))
        return NULL;
    const Arm *arm = typed->arms->pdata[0];
    json_t *request =
        json_pack("{so ss so so so so sf}", "revision", json_text(options->base), "name", arm->name,
                  "command", json_text_array((const char **)arm->command), "variables",
                  json_text_array((const char **)arm->environment), "build",
                  json_text(options->build ? options->build : ""), "scratch", json_text(scratch),
                  "timeout_s", measuring->settings.timeout_s);
    g_autoptr(json_t) plan = prepare_call("revision", request, error);
    g_autoptr(Result) result = plan ? result_from_json(plan, error) : NULL;
    return result && commands_name(result, options, error) ? g_steal_pointer(&result) : NULL;
}

static gboolean check_operands(const Options *options, GError **error)
{
    if (options->base && options->operands[1])
        return FAIL(error, "with --base, give one command: it runs on both sides");
    if (!options->base && !options->operands[1])
        return FAIL(error, "give the base command and the new one, or --base REVISION");
    return options->base || !options->build || FAIL(error, "--build goes with --base");
}

static gboolean simulation_is_decided(const Result *result)
{
    g_autoptr(GPtrArray) gates = compare_arms(result, NULL);
    FOR_EACH (const Comparison, gate, gates)
        if (g_str_equal(gate->metric, METRIC_SIMULATED))
            return gate->verdict != VERDICT_INCONCLUSIVE;
    return FALSE;
}

static void simulate(Result *result, const RoundsSettings *settings)
{
    g_autoptr(GError) error = NULL;
    const char *scratch = cache_scratch("counts", &error);
    g_autoptr(GTimer) timer = g_timer_new();
    double budget_s = settings->budget_s > 0 ? settings->budget_s : DEFAULT_BUDGET_S;
    for (guint round = 1; !result_has_failure(result) && !simulation_is_decided(result); round++) {
        if (interrupt_signal() || (round > 2 && g_timer_elapsed(timer, NULL) > budget_s))
            break;
        FOR_EACH (Arm, arm, result->arms)
            if (!result_has_failure(result) && !interrupt_signal() &&
                (error || !simulate_once(arm, scratch, settings->timeout_s, &error)) &&
                !interrupt_signal())
                arm_set_aside(arm, ARM_FAILED, error->message);
        print_progress("under valgrind", round, g_timer_elapsed(timer, NULL) / budget_s);
    }
    print_progress_end();
}

static ExitStatus check(const Options *typed, GError **error)
{
    g_autoptr(json_t) gates =
        check_operands(typed, error) ? gates_from_options(typed, error) : NULL;
    if (!gates)
        return EXIT_ERROR;
    Options options = *typed;
    g_auto(GStrv) events = options.events = gates_events(gates, typed);
    g_auto(Measuring) measuring = {0};
    if (!measuring_begin(&measuring, &verb_check, &options, FALSE, error) ||
        !gates_are_measurable(gates, &measuring, error))
        return EXIT_ERROR;
    g_autoptr(Result) result = options.base ? revision_arms(&options, &measuring, error)
                                            : commands_from_operands(&options, error);
    if (!result)
        return EXIT_ERROR;

    const char *metric;
    json_t *limit;
    json_object_foreach (gates, metric, limit)
        result_set_gate(result, metric, json_number_value(limit));
    measuring_sample(&measuring, result, DEFAULT_BUDGET_S);
    if (json_object_get(gates, METRIC_SIMULATED))
        simulate(result, &measuring.settings);
    commands_observe(result, measuring.settings.timeout_s);
    Verdict verdict = check_verdict(result);
    if (verdict == VERDICT_REGRESSION)
        why_add_profiles(&measuring, result);
    if (measuring_finish(&measuring, result) != EXIT_DONE)
        return EXIT_ERROR;
    return verdict == VERDICT_PASS         ? EXIT_DONE
           : verdict == VERDICT_REGRESSION ? EXIT_REGRESSION
                                           : EXIT_UNDECIDED;
}

const Verb verb_check = {
    .name = "check",
    .bit = CHECK,
    .operands = "['BASE COMMAND'] 'COMMAND'",
    .summary = "Fail if a command has become slower",
    .description = "Samples both commands until the whole interval of the change is under the "
                   "limit (exit 0) or over it (exit 1), or the budget of 60 seconds ends (exit "
                   "3). With --base, one command runs in copies of a git revision and of the "
                   "working tree. The result is saved only with -o.",
    .examples = {"startbench check --max 2% --base origin/main 'python3 -m mytool --version'",
                 "startbench check --max 2% 'old/bin/tool --help' 'new/bin/tool --help'",
                 "startbench check --gate peak_rss_bytes=5% --base HEAD 'python3 tool.py'"},
    .min_operands = 1,
    .max_operands = 2,
    .run = check,
};
