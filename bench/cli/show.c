#include "cli.h"

#include "../report/summary.h"
#include "../report/text.h"

static gboolean check_metric(const Result *result, const char *metric, GError **error)
{
    const Arm *measured = NULL;
    FOR_EACH (const Arm, arm, result->arms) {
        if (!metric || arm_series(arm, metric))
            return TRUE;
        measured = measured || arm->status != ARM_OK ? measured : arm;
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; measured && i < measured->series->len; i++)
        g_string_append_printf(names, " %s", ((Series *)measured->series->pdata[i])->metric);
    return FAIL(error, "it has no metric %s; it has:%s", metric, names->str);
}

static Result *load(const char *path, const View *view)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Result) result = result_read(path, &error);
    if (result && !check_metric(result, view->metric, &error))
        g_prefix_error(&error, "%s: ", path);
    if (error)
        print_message("startbench", error->message);
    return error ? NULL : g_steal_pointer(&result);
}

/* The first readable file, which the others are also compared with. */
typedef struct {
    const char *path;
    Result *result;
} First;

static void add_to_summary(json_t *summary, const Result *result, First first, const View *view)
{
    g_autoptr(GPtrArray) own = view_comparisons(view, result);
    summary_add_comparisons(summary, own);
    summary_add_result(summary, result);
    if (first.result) {
        g_autoptr(GPtrArray) across = compare_files(first.result, result, view->metric);
        summary_add_comparisons(summary, across);
    }
}

static void print_tables(const char *path, const Result *result, First first, const View *view,
                         gboolean one_of_many)
{
    g_autoptr(GString) text = g_string_new(first.result ? "\n" : "");
    g_autofree char *name = text_printable(path);
    if (one_of_many)
        g_string_append_printf(text, "%s:\n\n", name);
    terminal_render(result, view, text);
    if (first.result) {
        g_autoptr(GPtrArray) across = compare_files(first.result, result, view->metric);
        g_autofree char *title = g_strdup_printf("%s against %s", path, first.path);
        terminal_render_files(across, title, view, text);
    }
    print_warnings(result);
    print_data(text);
    print_failed_output(result);
}

static ExitStatus show(const Options *options, GError **error)
{
    View view;
    if (!view_from_options(options, &view, error))
        return EXIT_ERROR;
    ExitStatus status = EXIT_DONE;
    g_autoptr(json_t) summary = summary_new();
    First first = {0};
    for (char **path = options->operands; *path; path++) {
        g_autoptr(Result) result = load(*path, &view);
        if (!result)
            status = EXIT_ERROR;
        else if (options->json)
            add_to_summary(summary, result, first, &view);
        else
            print_tables(*path, result, first, &view, options->operands[1] != NULL);
        if (!first.result)
            first = (First){*path, g_steal_pointer(&result)};
    }
    if (options->json && first.result)
        print_json(summary);
    g_clear_pointer(&first.result, result_free);
    return status;
}

const Verb verb_show = {
    .name = "show",
    .bit = SHOW,
    .operands = "RESULT...",
    .summary = "Print saved results as tables",
    .description = "Prints results of startbench, or JSON exported by hyperfine. Each later file "
                   "is also compared with the first, as unpaired samples.",
    .examples = {"startbench show --by python results/*.json",
                 "startbench show --metric peak_rss_bytes --json result.json"},
    .min_operands = 1,
    .max_operands = G_MAXINT,
    .run = show,
};
