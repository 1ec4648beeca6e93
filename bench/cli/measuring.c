#include "measuring.h"

#include "../measure/host.h"
#include "../measure/interrupt.h"
#include "output.h"

enum {
    DEFAULT_TIMEOUT_S = 60,
    /* A default budget stretches to this many rounds, so that a slow program gets an interval. */
    DEFAULT_MIN_ROUNDS = 20,
};

static gboolean read_settings(const Options *options, RoundsSettings *settings, GError **error)
{
    gboolean unpinned = options->cpu && g_ascii_strcasecmp(options->cpu, "none") == 0;
    guint64 rounds = 0, seed = g_random_int(), cpu = 0;
    *settings = (RoundsSettings){.timeout_s = DEFAULT_TIMEOUT_S,
                                 .min_rounds = DEFAULT_MIN_ROUNDS,
                                 .events = (const char **)options->events,
                                 .is_settled = comparisons_are_settled,
                                 .progress = print_progress};
    if (!option_integer("rounds", options->rounds, 1, MAX_ROUNDS, &rounds, error) ||
        !option_integer("seed", options->seed, 0, G_MAXUINT32, &seed, error) ||
        !option_integer("cpu", unpinned ? NULL : options->cpu, 0, CPU_SETSIZE - 1, &cpu, error) ||
        !option_seconds("budget", options->budget, &settings->budget_s, error) ||
        !option_seconds("timeout", options->timeout, &settings->timeout_s, error))
        return FALSE;
    settings->rounds = rounds;
    settings->seed = seed;
    settings->cpu = unpinned ? CPU_NONE : options->cpu ? (int)cpu : CPU_AUTO;
    return TRUE;
}

static gboolean check_labels(GStrv labels, GError **error)
{
    for (char **label = labels; label && *label; label++)
        if (!strchr(*label, '=') || **label == '=')
            return FAIL(error, "--label takes KEY=VALUE, not '%s'", *label);
    return TRUE;
}

gboolean measuring_begin(Measuring *measuring, const Verb *verb, const Options *options,
                         gboolean saves_by_default, GError **error)
{
    measuring->options = options;
    measuring->verb = verb->name;
    measuring->saves = saves_by_default || options->output;
    interrupt_catch();
    return read_settings(options, &measuring->settings, error) &&
           view_from_options(options, &measuring->view, error) &&
           check_labels(options->labels, error) &&
           (!measuring->saves || output_check(options->output, error)) &&
           (measuring->rounds = rounds_new(&measuring->settings, error));
}

void measuring_clear(Measuring *measuring)
{
    g_clear_pointer(&measuring->rounds, rounds_free);
}

static void describe(const Measuring *measuring, Result *result)
{
    result->verb = g_strdup(measuring->verb);
    if (measuring->saves)
        host_describe(result);
    for (char **label = measuring->options->labels; label && *label; label++) {
        g_auto(GStrv) parts = g_strsplit(*label, "=", 2);
        texts_set(result->labels, parts[0], parts[1]);
    }
}

void measuring_sample(Measuring *measuring, Result *result, double default_budget_s)
{
    describe(measuring, result);
    if (measuring->options->budget || measuring->options->rounds)
        measuring->settings.min_rounds = 0;
    else
        measuring->settings.budget_s = default_budget_s;
    rounds_run(measuring->rounds, result);
    print_progress_end();
}

ExitStatus measuring_finish(Measuring *measuring, Result *result)
{
    gboolean measured = FALSE;
    FOR_EACH (const Arm, arm, result->arms)
        measured |= arm->status == ARM_OK;
    if (!measured && interrupt_signal())
        return EXIT_ERROR;
    g_autoptr(GError) problem = NULL;
    if (measuring->saves && !output_save(result, measuring->options->output, &problem))
        print_message("startbench", problem->message);
    print_result(result, measuring->options, &measuring->view);
    return measured && !problem && !result_has_failure(result) ? EXIT_DONE : EXIT_ERROR;
}
