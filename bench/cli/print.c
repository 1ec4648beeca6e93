/* Data goes to stdout; progress and messages go to stderr. */
#include "cli.h"

#include "../report/sentences.h"
#include "../report/summary.h"
#include "../report/text.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum {
    NAME_WIDTH = 60,
    BAR_WIDTH = 30,
    BAR_INTERVAL_US = 100000,
};

static gboolean bar_is_shown;
static int output_errno;

void print_data(const GString *text)
{
    if (fwrite(text->str, 1, text->len, stdout) != text->len || fflush(stdout) != 0)
        output_errno = errno;
}

void print_json(const json_t *value)
{
    g_autofree char *dumped = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    g_autoptr(GString) text = g_string_new(dumped);
    print_data(g_string_append_c(text, '\n'));
}

gboolean print_succeeded(GError **error)
{
    return !output_errno || output_errno == EPIPE ||
           FAIL(error, "cannot write to standard output: %s", g_strerror(output_errno));
}

void print_message(const char *kind, const char *text)
{
    g_autofree char *whole = g_strconcat(kind, ": ", text, nullptr);
    g_auto(GStrv) lines = g_strsplit(whole, "\n", -1);
    print_progress_end();
    for (char **line = lines; *line; line++) {
        g_autofree char *printable = text_printable(*line);
        fprintf(stderr, "%s%s\n", line == lines ? "" : "  ", printable);
    }
}

static void print_notes(const Result *result, void (*collect)(const Result *, GPtrArray *))
{
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    collect(result, sentences);
    FOR_EACH (const char, sentence, sentences)
        print_message("note", sentence);
}

void print_warnings(const Result *result)
{
    print_notes(result, sentences_of_warnings);
}

void print_missing_arms(const Result *result)
{
    print_notes(result, sentences_of_missing_arms);
    print_failed_output(result);
}

void print_failed_output(const Result *result)
{
    /* The arms of a matrix often fail alike. */
    g_autoptr(GHashTable) quoted = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Arm, arm, result->arms) {
        if (!arm->output || !g_hash_table_add(quoted, arm->output))
            continue;
        g_autofree char *name = text_shortened(arm->name, NAME_WIDTH);
        g_autofree char *text = g_strdup_printf("from %s:\n%s", name, arm->output);
        print_message("output", text);
    }
}

static gboolean is_capable_terminal(int fd)
{
    return isatty(fd) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void print_progress(const char *scenario, guint round, double share)
{
    static gint64 shown_us;
    if (round > 1 && g_get_monotonic_time() - shown_us < BAR_INTERVAL_US)
        return;
    shown_us = g_get_monotonic_time();
    g_autofree char *name = text_shortened(scenario ? scenario : "commands", 20);
    if (is_capable_terminal(STDERR_FILENO)) {
        g_autofree char *bar = g_strnfill((gsize)(MIN(share, 1) * BAR_WIDTH), '#');
        fprintf(stderr, "\rmeasuring %s [%-*s] round %u\033[K", name, BAR_WIDTH, bar, round);
        bar_is_shown = TRUE;
    } else if (round == 1 && scenario) {
        fprintf(stderr, "measuring %s\n", name);
    }
}

void print_progress_end()
{
    if (bar_is_shown)
        fputs("\r\033[K", stderr);
    bar_is_shown = FALSE;
}

void print_step(const char *step)
{
    g_autofree char *printable = text_printable(step);
    print_progress_end();
    fprintf(stderr, "%s\n", printable);
}

gboolean view_from_options(const Options *options, View *view, GError **error)
{
    const char *no_colour = g_getenv("NO_COLOR");
    *view = (View){
        .selection = {.metric = options->metric, .by = options->by},
        .phases = options->phases,
        .all = options->all,
        .colour = is_capable_terminal(STDOUT_FILENO) && !(no_colour && *no_colour),
    };
    return option_choice("by", options->by, error);
}

void print_result(const Result *result, const Options *options, const View *view)
{
    print_warnings(result);
    g_autoptr(Analysis) analysis = analysis_new(result, &view->selection);
    if (options->json) {
        g_autoptr(json_t) summary = summary_of(analysis);
        print_json(summary);
        print_missing_arms(result);
    } else {
        g_autoptr(GString) text = g_string_new(nullptr);
        terminal_render(analysis, view, text);
        print_data(text);
        print_failed_output(result);
    }
}
