#include "cli.h"

#include "../report/export/export.h"

static ExitStatus export(const Options *options, GError **error)
{
    const char *path = options->operands[0];
    const Format *format = export_find_format(options->format, error);
    if (!format)
        return EXIT_ERROR;
    g_autoptr(Result) result =
        export_is_page(format) ? result_read_without_homes(path, error) : result_read(path, error);
    if (!result)
        return EXIT_ERROR;
    print_missing_arms(result);
    g_autoptr(GString) text = g_string_new(nullptr);
    g_autoptr(Analysis) analysis = analysis_new(result, nullptr);
    if (!export_result(format, analysis, text, error)) {
        g_prefix_error(error, "%s: ", path);
        return EXIT_ERROR;
    }
    print_data(text);
    return EXIT_DONE;
}

const Verb verb_export = {
    .name = "export",
    .bit = EXPORT,
    .operands = "RESULT",
    .summary = "Write a result in a format that another tool reads",
    .description = "Writes a result to standard output, for a benchmark tracker, a spreadsheet or "
                   "a pull request. Series keep their names across commits and patch releases.",
    .examples = {"startbench export --format markdown result.json",
                 "startbench export --format pyperf result.json > pyperf.json"},
    .min_operands = 1,
    .max_operands = 1,
    .run = export,
};
