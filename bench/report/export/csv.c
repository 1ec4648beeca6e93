/* A row for each figure. The columns never vary, so the rows of many results make one table, and
 * a metric that was not measured leaves no empty value for Otava to abort on. */
#include "format.h"

#include "../text.h"

#include <math.h>

#define HEADER "time,commit,branch,python,scenario,strategy,series,base,metric,value,low,high,count"

/* One line, behind an apostrophe if a spreadsheet would take it for a formula. */
static char *inert(const char *text)
{
    g_autofree char *line = text_printable(text);
    char first = line[strspn(line, " ")];
    return g_strconcat(first && strchr("=+-@", first) ? "'" : "", line, nullptr);
}

static char *spell(const Arm *arm)
{
    g_autofree char *name = arm_stable_name(arm);
    return inert(name);
}

static void append_text(GString *out, const char *text)
{
    g_autofree char *line = inert(text ? text : "");
    g_autoptr(GString) cell = g_string_new(line);
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_printf(out, strpbrk(line, "\",;") ? "\"%s\"," : "%s,", cell->str);
}

static void append_number(GString *out, double value)
{
    if (isfinite(value))
        g_string_append_printf(out, "%.15g", value);
    g_string_append_c(out, ',');
}

static void append_row(const Export *export, const Arm *arm, const Arm *base, const char *metric,
                       Estimate estimate, GString *out)
{
    const char *texts[] = {export->analysis->result->created,
                           export_label(export, "commit"),
                           export_label(export, "branch"),
                           arm->python,
                           arm->scenario,
                           arm->strategy,
                           export_name(export, arm),
                           base ? export_name(export, base) : nullptr,
                           metric};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        append_text(out, texts[i]);
    append_number(out, estimate.value);
    append_number(out, estimate.low);
    append_number(out, estimate.high);
    g_string_append_printf(out, "%zu\n", estimate.count);
}

static gboolean write_csv(const Export *export, GString *out, GError **error)
{
    g_string_append(out, HEADER "\n");
    FOR_EACH (const Arm, arm, export->arms)
        FOR_EACH (const Series, series, arm->series)
            if (export_is_whole(series->metric))
                append_row(export, arm, nullptr, series->metric,
                           analysis_median(export->analysis, arm, series->metric), out);
    FOR_EACH (const Comparison, each, export->analysis->comparisons) {
        g_autofree char *metric = g_strconcat(each->metric, "_ratio", nullptr);
        if (isfinite(each->ratio.value))
            append_row(export, each->arm, each->base, metric, each->ratio, out);
    }
    return TRUE;
}

const Format format_csv = {.name = "csv", .write = write_csv, .spell = spell};
