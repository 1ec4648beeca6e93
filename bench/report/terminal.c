#include "terminal.h"

#include "../../drivers/phase_names.h"
#include "advice.h"
#include "sentences.h"
#include "table.h"
#include "text.h"
#include "why/why.h"

#include <math.h>

enum {
    /* Commands that are longer are listed above their tables, where they go by number. */
    WIDEST_COMMAND = 36,
    COUNTERS_PER_TABLE = 4,
};

typedef struct {
    const Analysis *analysis;
    const View *view;
    const char *metric;
    GString *out;
    gboolean numbers_commands;
    GHashTable *by_arm, *bases; /* of the comparisons between strategies or commands */
} Page;

static void add_level(Table *table, const Analysis *analysis, const Arm *arm, const char *metric)
{
    Estimate level = analysis_median(analysis, arm, metric);
    table_take(table, level.count ? text_of_value(metric, level.value) : g_strdup("-"));
}

/* `comparison` may be nullptr. */
static void add_compared_level(Table *table, const Analysis *analysis, const Arm *arm,
                               const char *metric, const Comparison *comparison)
{
    if (comparison && comparison->times_mislead)
        table_add(table, "-");
    else
        add_level(table, analysis, arm, metric);
}

static void add_change(Table *table, const Comparison *comparison)
{
    table_take(table, text_of_ratio(comparison->ratio.value));
    table_take(table, text_of_interval(comparison->ratio));
    table_add_verdict(table, comparison->verdict);
}

/* A scenario is named on its first row only. */
static void start_matrix_row(Table *table, const Arm *arm, const char **last_scenario)
{
    gboolean again = g_strcmp0(*last_scenario, arm->scenario) == 0;
    *last_scenario = arm->scenario;
    table_start_row(table);
    table_take(table, text_shortened(again ? "" : arm->scenario, LONGEST_NAME));
    g_autofree char *strategy = strategy_label(arm);
    table_take(table, text_shortened(strategy, LONGEST_NAME));
}

static void add_measured(const Page *page, Table *table, const Arm *arm)
{
    if (arm->status != ARM_OK) {
        table_add(table, arm_status_names[arm->status]);
        return;
    }
    const Comparison *comparison = g_hash_table_lookup(page->by_arm, arm);
    add_compared_level(table, page->analysis, arm, page->metric, comparison);
    add_level(table, page->analysis, arm, METRIC_PEAK_RSS);
    table_take(table, g_strdup_printf("%u", arm_rounds(arm)));
    if (comparison)
        add_change(table, comparison);
    else if (g_hash_table_contains(page->bases, arm))
        table_add(table, "base");
}

static void add_measured_columns(const Page *page, Table *table)
{
    table_add_column(table, text_of_metric(page->metric), TRUE);
    table_add_columns(table, ">memory|>rounds|>change|95% interval|verdict");
}

static const char *temperature(const Page *page)
{
    return page->analysis->result->cold ? ", cold starts" : "";
}

static void render_strategies(const Page *page, const GPtrArray *arms)
{
    const char *python = ((const Arm *)arms->pdata[0])->python;
    g_autoptr(Table) table = table_new();
    table_add_columns(table, "scenario|strategy");
    add_measured_columns(page, table);
    const char *scenario = nullptr;
    FOR_EACH (const Arm, arm, arms) {
        start_matrix_row(table, arm, &scenario);
        add_measured(page, table, arm);
    }
    g_autofree char *title = g_strdup_printf("Python %s, by strategy%s", python, temperature(page));
    table_render(table, title, page->view->colour, page->out);
}

static void render_versions(const Page *page, const GPtrArray *comparisons)
{
    const Comparison *first = comparisons->pdata[0];
    const char *base = first->base->python, *python = first->arm->python;
    g_autoptr(Table) table = table_new();
    table_add_columns(table, "scenario|strategy");
    table_add_column(table, base, TRUE);
    table_add_column(table, python, TRUE);
    table_add_columns(table, ">change|95% interval|verdict");
    const char *scenario = nullptr;
    FOR_EACH (const Comparison, each, comparisons) {
        start_matrix_row(table, each->arm, &scenario);
        add_level(table, page->analysis, each->base, each->metric);
        add_level(table, page->analysis, each->arm, each->metric);
        add_change(table, each);
    }
    g_autofree char *title =
        g_strdup_printf("Python %s against %s%s", python, base, temperature(page));
    table_render(table, title, page->view->colour, page->out);
}

/* Splits `items` into GPtrArrays of those with one key, in the order of their first members. */
static GPtrArray *grouped(const GPtrArray *items, const char *(*key_of)(gconstpointer item))
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (char, item, items) {
        const char *key = key_of(item);
        if (!key)
            continue;
        if (!g_hash_table_contains(by_key, key)) {
            g_ptr_array_add(groups, g_ptr_array_new());
            g_hash_table_insert(by_key, (char *)key, groups->pdata[groups->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_key, key), item);
    }
    return groups;
}

static const char *python_of_arm(gconstpointer arm)
{
    return ((const Arm *)arm)->python;
}

static const char *base_python(gconstpointer item)
{
    const Comparison *comparison = item;
    return comparison->axis == AXIS_PYTHON && !comparison->is_superseded ? comparison->base->python
                                                                         : nullptr;
}

static const char *compared_python(gconstpointer comparison)
{
    return ((const Comparison *)comparison)->arm->python;
}

static void render_matrix(const Page *page)
{
    g_autoptr(GPtrArray) by_python = grouped(page->analysis->result->arms, python_of_arm);
    g_autoptr(GPtrArray) by_base = grouped(page->analysis->comparisons, base_python);
    FOR_EACH (const GPtrArray, against_one, by_base) {
        g_autoptr(GPtrArray) pairs = grouped(against_one, compared_python);
        FOR_EACH (const GPtrArray, comparisons, pairs)
            render_versions(page, comparisons);
    }
    if (!by_base->len || g_strcmp0(page->analysis->selection.by, axis_name(AXIS_PYTHON)) != 0)
        FOR_EACH (const GPtrArray, arms, by_python)
            render_strategies(page, arms);
}

static char *row_name(const Page *page, const Arm *arm)
{
    if (page->numbers_commands)
        return g_strdup_printf("%u", analysis_arm(page->analysis, arm)->index + 1);
    return text_shortened(arm->name, LONGEST_NAME);
}

static void render_commands(Page *page)
{
    const GPtrArray *arms = page->analysis->result->arms;
    FOR_EACH (const Arm, arm, arms)
        page->numbers_commands |= g_utf8_strlen(arm->name, -1) > WIDEST_COMMAND;
    for (guint i = 0; page->numbers_commands && i < arms->len; i++) {
        g_autofree char *name = text_shortened(((const Arm *)arms->pdata[i])->name, LONGEST_NAME);
        g_string_append_printf(page->out, "%u: %s\n%s", i + 1, name, i + 1 < arms->len ? "" : "\n");
    }
    g_autoptr(Table) table = table_new();
    table_add_columns(table, "command");
    add_measured_columns(page, table);
    FOR_EACH (const Arm, arm, page->analysis->result->arms) {
        table_start_row(table);
        table_take(table, row_name(page, arm));
        add_measured(page, table, arm);
    }
    table_render(table, "", page->view->colour, page->out);
}

static char *name_pair(const Analysis *analysis, const Comparison *pair)
{
    const char *metric = text_of_metric(pair->metric);
    if (pair->limit > 0 && analysis->groups->len)
        return g_strdup_printf("%s: %s", pair->arm->name, metric);
    return g_strdup(pair->limit > 0 ? metric : pair->arm->name);
}

static void render_pairs(const Across *pairs, const char *title, const View *view, GString *out)
{
    g_autoptr(Table) table = table_new();
    table_add_columns(table, "|>base|>new|>rounds|>change|95% interval|verdict");
    FOR_EACH (const Comparison, each, pairs->comparisons) {
        g_autofree char *label = name_pair(pairs->analysis, each);
        table_start_row(table);
        table_take(table, text_shortened(label, LONGEST_NAME));
        add_level(table, pairs->base, each->base, each->metric);
        add_compared_level(table, pairs->analysis, each->arm, each->metric, each);
        table_take(table, g_strdup_printf("%zu", each->ratio.count));
        add_change(table, each);
    }
    table_render(table, title, view->colour, out);
}

static void render_gates(const Page *page)
{
    const Comparison *first = page->analysis->comparisons->pdata[0];
    g_autofree char *base = text_shortened(first->base->name, LONGEST_NAME);
    g_autofree char *arm = text_shortened(first->arm->name, LONGEST_NAME);
    if (!page->analysis->groups->len)
        g_string_append_printf(page->out, "base: %s\nnew:  %s\n\n", base, arm);
    Across sides = {
        .base = page->analysis,
        .analysis = page->analysis,
        .comparisons = page->analysis->comparisons,
    };
    render_pairs(&sides, "", page->view, page->out);
}

static void render_counters(const Page *page)
{
    const GPtrArray *counters = page->analysis->result->counters->items;
    for (guint first = 0; first < counters->len; first += COUNTERS_PER_TABLE) {
        const char *names[COUNTERS_PER_TABLE + 1] = {};
        g_autoptr(Table) table = table_new();
        table_add_column(table, "arm", FALSE);
        for (guint i = 0; i < MIN(counters->len - first, COUNTERS_PER_TABLE); i++) {
            const NamedText *counter = counters->pdata[first + i];
            names[i] = counter->name;
            table_add_column(table, counter->name, TRUE);
        }
        FOR_EACH (const Arm, arm, page->analysis->result->arms) {
            if (arm->status != ARM_OK)
                continue;
            table_start_row(table);
            table_take(table, row_name(page, arm));
            for (const char **name = names; *name; name++)
                add_level(table, page->analysis, arm, *name);
        }
        table_render(table, "Counters", page->view->colour, page->out);
    }
}

/* Its count of `event`, which is at `position` among the counters; or with nullptr its time. */
static void add_phase(Table *table, const ArmFigures *figures, const char *name, const char *event,
                      guint position)
{
    for (guint i = 0; i < figures->phases->len; i++) {
        const PhaseShare *phase = &g_array_index(figures->phases, PhaseShare, i);
        double value = event ? g_array_index(phase->counts, double, position) : phase->ns / 1e6;
        if (g_str_equal(phase->name, name) && !isnan(value)) {
            table_take(table, event ? text_of_value(event, value) : g_strdup_printf("%.2f", value));
            return;
        }
    }
    table_add(table, "-");
}

static void render_phases(const Page *page, const char *event, guint position)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        if (!phase_words(phase)->is_part_of_main)
            g_ptr_array_add(names, (char *)phase_name(phase));
    g_autoptr(Table) table = table_new();
    table_add_column(table, "arm", FALSE);
    FOR_EACH (const char, name, names)
        table_add_column(table, name, TRUE);
    FOR_EACH (const ArmFigures, figures, page->analysis->arms) {
        if (!figures->phases->len)
            continue;
        table_start_row(table);
        table_take(table, text_shortened(figures->arm->name, LONGEST_NAME));
        FOR_EACH (const char, name, names)
            add_phase(table, figures, name, event, position);
    }
    g_autofree char *unit = text_printable(event ? event : "ms");
    g_autofree char *title =
        g_strdup_printf("Phases in %s (means of the middle half of the samples)", unit);
    table_render(table, title, page->view->colour, page->out);
}

static void index_comparisons(Page *page)
{
    FOR_EACH (Comparison, each, page->analysis->comparisons) {
        if (each->axis == AXIS_PYTHON || g_hash_table_contains(page->by_arm, each->arm))
            continue;
        g_hash_table_insert(page->by_arm, (Arm *)each->arm, each);
        g_hash_table_add(page->bases, (Arm *)each->base);
    }
}

static void render_main_tables(Page *page)
{
    const Analysis *analysis = page->analysis;
    const Comparison *first =
        analysis->comparisons->len ? analysis->comparisons->pdata[0] : nullptr;
    if (result_is_matrix(analysis->result))
        render_matrix(page);
    else if (first && first->limit > 0)
        render_gates(page);
    else if (analysis->savings && !analysis->selection.metric)
        advice_render(analysis, page->out);
    else if (analysis->why && !analysis->selection.metric)
        why_render(analysis->why, page->view->all, page->view->colour, page->out);
    else if (first || !result_forbids(analysis->result))
        render_commands(page);
}

static void add_paragraph(const GPtrArray *sentences, GString *out)
{
    FOR_EACH (const char, sentence, sentences)
        text_append_wrapped(out, 0, sentence);
    if (sentences->len)
        g_string_append_c(out, '\n');
}

void terminal_render(const Analysis *analysis, const View *view, GString *out)
{
    g_autoptr(GHashTable) by_arm = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GHashTable) bases = g_hash_table_new(nullptr, nullptr);
    Page page = {
        .analysis = analysis,
        .view = view,
        .metric = analysis->selection.metric ? analysis->selection.metric : METRIC_WALL,
        .out = out,
        .by_arm = by_arm,
        .bases = bases,
    };
    index_comparisons(&page);
    g_autoptr(GPtrArray) answer = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) details = g_ptr_array_new_with_free_func(g_free);
    sentences_of_answer(analysis, answer);
    /* A failure is the answer; a strategy that was skipped is not. */
    sentences_of_missing_arms(analysis->result,
                              result_has_failure(analysis->result) ? answer : details);
    sentences_of_details(analysis, details);

    add_paragraph(answer, out);
    render_main_tables(&page);
    render_counters(&page);
    if (view->phases) {
        render_phases(&page, nullptr, 0);
        guint position = 0;
        FOR_EACH (const NamedText, counter, analysis->result->counters->items)
            render_phases(&page, counter->name, position++);
    }
    add_paragraph(details, out);
    if (g_str_has_suffix(out->str, "\n\n"))
        g_string_truncate(out, out->len - 1);
}

void terminal_render_across(const Across *across, const char *title, const View *view, GString *out)
{
    if (!across->comparisons->len)
        return;
    g_string_append_c(out, '\n');
    render_pairs(across, title, view, out);
    g_autofree char *hosts = sentence_of_hosts(across);
    if (hosts)
        text_append_wrapped(out, 0, hosts);
    else
        text_append_wrapped(out, 0,
                            "These samples are unpaired, so the intervals leave out the drift "
                            "between the runs, which on a shared machine can reach 20%.");
}
