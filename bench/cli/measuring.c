#include "measuring.h"

#include "../launcher/interrupt.h"
#include "../measure/host.h"
#include "input.h"
#include "output.h"

enum {
    DEFAULT_TIMEOUT_S = 60,
    HIGHEST_EXIT_STATUS = 255,
};

Measuring measuring_new(const Verb *verb, const Options *options)
{
    Measuring measuring = {
        .options = options, .result = result_new(), .events = g_ptr_array_new(), .saves = TRUE};
    measuring.invocation = options_retyped(verb, options, "build");
    measuring.result->verb = g_strdup(verb->name);
    for (char **event = options->events; event && *event; event++)
        g_ptr_array_add(measuring.events, *event);
    return measuring;
}

void measuring_clear(Measuring *measuring)
{
    g_clear_pointer(&measuring->bench, bench_free);
    g_ptr_array_unref(measuring->events);
    g_strfreev(measuring->invocation);
    result_free(measuring->result);
}

static gboolean read_cpu(const char *text, int *cpu, GError **error)
{
    *cpu = text ? CPU_NONE : CPU_AUTO;
    if (!text || g_ascii_strcasecmp(text, "none") == 0)
        return TRUE;
    guint64 number = 0;
    if (!option_integer("cpu", text, 0, CPU_SETSIZE - 1, &number, error))
        return FALSE;
    *cpu = (int)number;
    return TRUE;
}

static gboolean read_conditions(const Options *options, Conditions *conditions, GError **error)
{
    *conditions = (Conditions){.tty = options->tty, .timeout_s = DEFAULT_TIMEOUT_S};
    guint64 status = 0;
    if (!option_seconds("timeout", options->timeout, &conditions->timeout_s, error) ||
        !option_integer("expect-exit", options->expect_exit, 0, HIGHEST_EXIT_STATUS, &status,
                        error))
        return FALSE;
    conditions->expected_exit = (int)status;
    if (!options->input)
        return TRUE;
    conditions->input = input_prepare(options->input, error);
    return conditions->input != nullptr;
}

static gboolean read_settings(const Options *options, Settings *settings, GError **error)
{
    guint64 rounds = 0, seed = g_random_int();
    if (!option_integer("rounds", options->rounds, 1, MAX_ROUNDS, &rounds, error) ||
        !option_integer("seed", options->seed, 0, G_MAXUINT32, &seed, error) ||
        !option_seconds("budget", options->budget, &settings->budget_s, error) ||
        !read_cpu(options->cpu, &settings->cpu, error))
        return FALSE;
    settings->rounds = rounds;
    settings->seed = seed;
    return read_conditions(options, &settings->conditions, error);
}

gboolean measuring_check_values(const Options *options, GError **error)
{
    return read_settings(options, &(Settings){}, error);
}

static gboolean add_labels(GStrv labels, Result *result, GError **error)
{
    for (char **label = labels; label && *label; label++) {
        if (!strchr(*label, '=') || **label == '=')
            return FAIL(error, "--label takes KEY=VALUE, not '%s'", *label);
        g_auto(GStrv) parts = g_strsplit(*label, "=", 2);
        texts_set(result->labels, parts[0], parts[1]);
    }
    return TRUE;
}

gboolean measuring_begin(Measuring *measuring, GError **error)
{
    const Options *options = measuring->options;
    g_ptr_array_add(measuring->events, nullptr);
    Settings settings = {
        .events = (const char **)measuring->events->pdata,
        .progress = print_progress,
        .announce = print_step,
    };
    if (!read_settings(options, &settings, error) ||
        !view_from_options(options, &measuring->view, error))
        return FALSE;
    interrupt_catch();
    if (measuring->saves) {
        if (!output_check(options->output, error))
            return FALSE;
        host_describe(measuring->result);
    }
    if (!add_labels(options->labels, measuring->result, error))
        return FALSE;
    measuring->bench = bench_new(&settings, error);
    return measuring->bench != nullptr;
}

ExitStatus measuring_finish(Measuring *measuring)
{
    const Result *result = measuring->result;
    print_progress_end();
    gboolean measured = FALSE;
    FOR_EACH (const Arm, arm, result->arms)
        measured = measured || arm->status == ARM_OK;
    if (!measured && interrupt_signal())
        return EXIT_ERROR;
    g_autoptr(GError) problem = nullptr;
    if (measuring->saves && !output_save(result, measuring->options->output, &problem))
        print_message("startbench", problem->message);
    print_result(result, measuring->options, &measuring->view);
    return measured && !problem && !result_has_failure(result) ? EXIT_DONE : EXIT_ERROR;
}

gboolean measuring_commands(const Measuring *measuring, Commands *commands, GError **error)
{
    const Options *options = measuring->options;
    if (options->base && options->operands[1] && !options->is_suite)
        return FAIL(error, "with --base, give one command: it runs on both sides");
    if (!options->base && (options->build || options->shared))
        return FAIL(error, "--%s goes with --base", options->build ? "build" : "share");
    *commands = (Commands){
        .texts = (const char **)options->operands,
        .names = (const char **)options->names,
        .base = options->base,
        .build = options->build,
        .shared = (const char **)options->shared,
        .added = (const char **)options->added,
        .forbidden = (const char **)options->forbid,
        .invocation = (const char **)measuring->invocation,
    };
    return TRUE;
}
