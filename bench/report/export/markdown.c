/* For a pull request or a job summary: the verdict, then the figures behind it. */
#include "format.h"

#include "../check.h"
#include "../sentences.h"
#include "../text.h"
#include "markdown_text.h"

/* People read this one, so it keeps the patch release and marks an emulation. */
static char *spell(const Arm *arm)
{
    g_autofree char *strategy = arm->python ? strategy_label(arm) : nullptr;
    g_autofree char *name = strategy ? g_strjoin("/", arm->python, arm->scenario, strategy, nullptr)
                                     : g_strdup(arm->name);
    return text_shortened(name, LONGEST_NAME);
}

static void append_list(GString *out, const char *title, const GPtrArray *sentences)
{
    if (!sentences->len)
        return;
    g_string_append(out, title);
    FOR_EACH (const char, sentence, sentences)
        markdown_append_item(out, sentence);
    g_string_append_c(out, '\n');
}

static void append_verdict(const Export *export, GString *out)
{
    if (result_is_check(export->analysis->result))
        g_string_append_printf(out, "### Start-up check: %s\n\n",
                               result_has_failure(export->analysis->result)
                                   ? "failed to measure"
                                   : check_outcome(export->analysis));
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    sentences_conclude(export->analysis, sentences);
    sentences_of_missing_arms(export->analysis->result, sentences);
    append_list(out, "", sentences);
}

static void add_text(GString *out, const char *text)
{
    g_string_append(out, "| ");
    markdown_append_cell(out, text);
    g_string_append_c(out, ' ');
}

/* Frees `figure`. */
static void add_figure(GString *out, char *figure)
{
    g_string_append_printf(out, "| %s ", figure);
    g_free(figure);
}

static void add_level(const Export *export, GString *out, const Arm *arm, const char *metric)
{
    Estimate level = analysis_median(export->analysis, arm, metric);
    add_figure(out, level.count ? text_of_value(metric, level.value) : g_strdup("-"));
}

static void append_comparisons(const Export *export, GString *out)
{
    if (!export->analysis->comparisons->len)
        return;
    g_string_append(out,
                    "| arm | against | metric | base | new | change | 95% interval | verdict |\n"
                    "| --- | --- | --- | ---: | ---: | ---: | --- | --- |\n");
    FOR_EACH (const Comparison, each, export->analysis->comparisons) {
        if (each->is_superseded)
            continue;
        add_text(out, export_name(export, each->arm));
        add_text(out, export_name(export, each->base));
        add_text(out, text_of_metric(each->metric));
        add_level(export, out, each->base, each->metric);
        if (each->times_mislead)
            add_figure(out, g_strdup("-"));
        else
            add_level(export, out, each->arm, each->metric);
        add_figure(out, text_of_ratio(each->ratio.value));
        add_figure(out, text_of_interval(each->ratio));
        g_string_append_printf(out, "| %s |\n", verdict_name(each->verdict));
    }
    g_string_append_c(out, '\n');
}

static void append_arms(const Export *export, GString *out)
{
    if (!export->arms->len)
        return;
    g_string_append(out, "| arm | time | peak memory | rounds |\n| --- | ---: | ---: | ---: |\n");
    FOR_EACH (const Arm, arm, export->arms) {
        add_text(out, export_name(export, arm));
        add_level(export, out, arm, METRIC_WALL);
        add_level(export, out, arm, METRIC_PEAK_RSS);
        g_string_append_printf(out, "| %u |\n", arm_rounds(arm));
    }
    g_string_append_c(out, '\n');
}

static gboolean write_markdown(const Export *export, GString *out, GError **error)
{
    append_verdict(export, out);
    append_comparisons(export, out);
    append_arms(export, out);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    sentences_of_warnings(export->analysis->result, notes);
    append_list(out, "Notes:\n\n", notes);
    return TRUE;
}

const Format format_markdown = {
    .name = "markdown",
    .write = write_markdown,
    .spell = spell,
    .reports_failures = TRUE,
    .is_page = TRUE,
};
