#include "cli.h"

#include "../report/summary.h"
#include "../report/text.h"

static gboolean check_metric(const Result *result, const char *metric, GError **error)
{
    const Arm *measured = nullptr;
    FOR_EACH (const Arm, arm, result->arms) {
        if (!metric || arm_series(arm, metric))
            return TRUE;
        measured = measured || arm->status != ARM_OK ? measured : arm;
    }
    g_autoptr(GString) names = g_string_new(nullptr);
    for (guint i = 0; measured && i < measured->series->len; i++)
        g_string_append_printf(names, " %s", ((Series *)measured->series->pdata[i])->metric);
    return FAIL(error, "it has no metric %s; it has:%s", metric, names->str);
}

typedef struct {
    const char *path;
    Result *result;
    Analysis *analysis;
} File;

static void file_free(File *file)
{
    analysis_free(file->analysis);
    result_free(file->result);
    g_free(file);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(File, file_free)

static File *file_read(const char *path, const Selection *selection, GError **error)
{
    g_autoptr(Result) result = result_read(path, error);
    if (!result)
        return nullptr;
    if (!check_metric(result, selection->metric, error)) {
        g_prefix_error(error, "%s: ", path);
        return nullptr;
    }
    File *file = g_new(File, 1);
    file->path = path;
    file->analysis = analysis_new(result, selection);
    file->result = g_steal_pointer(&result);
    return file;
}

typedef struct {
    View view;
    gboolean has_many_files;
    const File *first; /* the first readable one, which the others are also compared with */
    json_t *summary;
    GStrv contrasts; /* or nullptr */
    double contrast_alpha;
} Showing;

static gboolean read_contrast_options(const Options *options, Showing *showing, GError **error)
{
    if (options->contrasts && !options->json)
        return FAIL(error, "--contrast goes with --json");
    showing->contrasts = options->contrasts;
    showing->contrast_alpha = DEFAULT_ALPHA;
    if (!options->confidence)
        return TRUE;
    if (!options->contrasts)
        return FAIL(error, "--confidence goes with --contrast");
    char *end;
    double percent = g_ascii_strtod(options->confidence, &end);
    gboolean in_range = percent >= 50 && percent < 100;
    if (!g_str_equal(end, "%") || !in_range)
        return FAIL(error, "--confidence takes a percentage from 50%% to under 100%%, not '%s'",
                    options->confidence);
    showing->contrast_alpha = 1 - percent / 100;
    return TRUE;
}

/* One file alone gives exactly what the verb that measured it printed. */
static const char *path_in_summary(const Showing *showing, const File *file)
{
    return showing->has_many_files ? file->path : nullptr;
}

static gboolean add_contrasts(const Showing *showing, const File *file, GError **error)
{
    for (char **expression = showing->contrasts; expression && *expression; expression++) {
        Contrast contrast = {.expression = *expression, .alpha = showing->contrast_alpha};
        if (!contrast_estimate(file->result, &contrast, error)) {
            g_prefix_error(error, "%s: --contrast '%s': ", file->path, *expression);
            return FALSE;
        }
        summary_add_contrast(showing->summary, &contrast, path_in_summary(showing, file));
    }
    return TRUE;
}

static void add_to_summary(const Showing *showing, const File *file)
{
    summary_add_file(showing->summary, file->analysis, path_in_summary(showing, file));
    if (showing->first) {
        g_autoptr(Across) across = across_new(showing->first->analysis, file->analysis);
        summary_add_across(showing->summary, across, file->path);
    }
}

static void print_tables(const Showing *showing, const File *file)
{
    const File *first = showing->first;
    g_autoptr(GString) text = g_string_new(first ? "\n" : "");
    g_autofree char *name = text_printable(file->path);
    if (showing->has_many_files)
        g_string_append_printf(text, "%s:\n\n", name);
    terminal_render(file->analysis, &showing->view, text);
    if (first) {
        g_autoptr(Across) across = across_new(first->analysis, file->analysis);
        g_autofree char *title = g_strdup_printf("%s against %s", file->path, first->path);
        terminal_render_across(across, title, &showing->view, text);
    }
    print_warnings(file->result);
    print_data(text);
    print_failed_output(file->result);
}

static ExitStatus show(const Options *options, GError **error)
{
    g_autoptr(json_t) summary = summary_new();
    Showing showing = {.has_many_files = options->operands[1] != nullptr, .summary = summary};
    if (!view_from_options(options, &showing.view, error))
        return EXIT_ERROR;
    if (!read_contrast_options(options, &showing, error))
        return EXIT_ERROR;
    ExitStatus status = EXIT_DONE;
    g_autoptr(File) first = nullptr;
    for (char **path = options->operands; *path; path++) {
        g_autoptr(GError) problem = nullptr;
        g_autoptr(File) file = file_read(*path, &showing.view.selection, &problem);
        if (!file) {
            print_message("startbench", problem->message);
            status = EXIT_ERROR;
            continue;
        }
        if (!add_contrasts(&showing, file, error))
            return EXIT_ERROR;
        if (options->json)
            add_to_summary(&showing, file);
        else
            print_tables(&showing, file);
        if (!first) {
            first = g_steal_pointer(&file);
            showing.first = first;
        }
    }
    if (options->json && first)
        print_json(summary);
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
