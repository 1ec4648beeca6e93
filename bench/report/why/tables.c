#include "why.h"

#include "../table.h"
#include "../text.h"

#include <math.h>

enum {
    ROWS = 8
};

/* Without `all`, a part of one command's start is shown if it has this share of it. */
constexpr double LEAST_SHARE = 0.005;

typedef struct {
    const Why *why;
    gboolean all, colour;
    GString *out;
} Sheet;

static void add_side(Table *table, const Part *part, int side)
{
    table_take(table,
               part->times[side] ? g_strdup_printf("%.2f", part->ns[side] / 1e6) : g_strdup("-"));
}

static void add_figures(Table *table, const Why *why, const char *label, const Part *part)
{
    table_start_row(table);
    table_add(table, label);
    for (int side = 0; why->sides == 2 && side < 2; side++)
        add_side(table, part, side);
    table_take(table, why_amount_text(why, part->amount.value));
    table_take(table, why_interval_text(why, part->amount));
}

static void add_sum(Table *table, const Why *why, const char *label, double ns)
{
    table_start_row(table);
    table_add(table, label);
    for (int side = 0; why->sides == 2 && side < 2; side++)
        table_add(table, "");
    table_take(table, why_amount_text(why, ns));
}

static void add_import(Table *table, const Why *why, const Part *import)
{
    ImportDetail detail = why_import(why, import);
    g_autofree char *label = g_strconcat(detail.where, " ", import->name, nullptr);
    g_free(detail.mostly);
    add_figures(table, why, label, import);
    table_take(table, g_strdup_printf("%u", detail.modules));
    Removal removal = why_removal(why, import);
    if (removal.is_known)
        table_take(table, why_amount_text(why, removal.alone_ns));
}

static char *activity_note(const Why *why, const Part *activity)
{
    ActivityDetail detail = why_activity(why, activity);
    if (detail.calls == 0)
        return g_strdup("");
    g_autofree char *calls = why_count_text(detail.calls, detail.unit);
    const char *sign = detail.calls < 0 ? "-" : "+";
    return g_strconcat(why->sides == 2 ? sign : "", calls, nullptr);
}

static char *module_note(const Why *why, const Part *module)
{
    const char *was = why_module_arrival(why, module, 0);
    const char *is = why_module_arrival(why, module, 1);
    if (was && is && !g_str_equal(was, is))
        return g_strconcat(was, ", then ", is, nullptr);
    return g_strdup(is ? is : was);
}

static char *function_note(const Why *why, const Part *group)
{
    double ns;
    const char *function = why_leading_function(why, group, &ns);
    g_autofree char *amount = why_amount_text(why, ns);
    return function ? g_strconcat(function, " ", amount, nullptr) : g_strdup("");
}

static const struct {
    const char *title, *heading, *notes;
    char *(*note)(const Why *why, const Part *part);
    gboolean covers_all; /* its parts add up to the start */
} layouts[PART_KINDS] = {
    [PART_IMPORT] = {"By import, in ms", "line and module"},
    [PART_ACTIVITY] = {"By activity, in all modules, in ms", "activity", "count", activity_note},
    [PART_LINE] = {"By line, without what it imports, in ms", "line"},
    [PART_DISTRIBUTION] = {"By distribution, in ms", "distribution", "version", why_versions_text},
    [PART_PHASE] = {"By phase, in ms", "phase", .covers_all = TRUE},
    [PART_MODULE] = {"By module, without what it imports, in ms", "module", "loaded from",
                     module_note, TRUE},
    [PART_FUNCTION] = {"By group of C functions, in ms", "group", "led by", function_note, TRUE},
};

static Table *table_for(const Why *why, PartKind kind)
{
    Table *table = table_new();
    table_add_column(table, layouts[kind].heading, FALSE);
    table_add_columns(table, why->sides == 2 ? ">A|>B|>B - A|interval" : ">time|interval");
    if (kind == PART_IMPORT)
        table_add_columns(table, why->sides == 2 ? ">modules" : ">modules|>would go");
    else if (layouts[kind].notes)
        table_add_column(table, layouts[kind].notes, FALSE);
    return table;
}

static guint rows_shown(const Sheet *sheet, PartKind kind, const GPtrArray *parts)
{
    if (sheet->all || kind == PART_PHASE || kind == PART_FUNCTION)
        return parts->len;
    double least_ns = sheet->why->sides == 1 ? LEAST_SHARE * sheet->why->whole.ns[0] : 0;
    guint count = 0;
    while (count < MIN(parts->len, ROWS) &&
           fabs(((const Part *)parts->pdata[count])->amount.value) >= least_ns)
        count++;
    return count;
}

static void add_totals(Table *table, const Why *why, PartKind kind, const GPtrArray *shown,
                       guint count)
{
    const Breakdown *by = &why->by[kind];
    double rest_ns = 0;
    FOR_EACH (const Part, part, by->parts)
        rest_ns += part->amount.value;
    for (guint i = 0; i < count; i++)
        rest_ns -= ((const Part *)shown->pdata[i])->amount.value;
    g_autofree char *others = g_strdup_printf("%u others", by->parts->len - count);
    if (count < by->parts->len)
        add_sum(table, why, others, rest_ns);
    if (kind == PART_MODULE)
        add_figures(table, why, "outside any module", &why->outside_modules);
    add_sum(table, why, "unexplained", by->remainder_ns);
    add_figures(table, why, "whole", &why->whole);
}

static void render_breakdown(const Sheet *sheet, PartKind kind)
{
    const Why *why = sheet->why;
    const Breakdown *by = &why->by[kind];
    const GPtrArray *shown = why->sides == 1 && kind == PART_PHASE ? by->parts : by->ranked;
    guint count = rows_shown(sheet, kind, shown);
    if (!count && kind != PART_PHASE)
        return;
    g_autoptr(Table) table = table_for(why, kind);
    for (guint i = 0; i < count; i++) {
        const Part *part = shown->pdata[i];
        if (kind == PART_IMPORT)
            add_import(table, why, part);
        else
            add_figures(table, why, why_label(part), part);
        if (layouts[kind].note)
            table_take(table, layouts[kind].note(why, part));
    }
    if (layouts[kind].covers_all)
        add_totals(table, why, kind, shown, count);
    table_render(table, layouts[kind].title, sheet->colour, sheet->out);
}

static void render_exit(const Sheet *sheet)
{
    g_autoptr(Table) table = table_new();
    table_add_columns(table, sheet->why->sides == 2 ? "step|>A|>B|>B - A|interval"
                                                    : "step|>time|interval");
    FOR_EACH (const Part, step, sheet->why->exit.ranked)
        add_figures(table, sheet->why, why_label(step), step);
    table_render(table, "Within finalization, in ms", sheet->colour, sheet->out);
}

static void render_heading(const Why *why, GString *out)
{
    for (int side = 0; side < why->sides; side++) {
        g_autofree char *name = text_printable(why->arm[side]->name);
        g_autofree char *time = text_of_value(METRIC_WALL, why->whole.ns[side]);
        g_autofree char *cost = text_of_ratio(why->probe_cost[side].value);
        const char *letter = side ? "B: " : "A: ";
        g_string_append_printf(out, "%s%s\n", why->sides == 2 ? letter : "", name);
        g_string_append_printf(out,
                               "  %s in %zu starts. The parts are from as many more, which "
                               "profiling changed by %s.\n",
                               time, why->whole.amount.count, cost);
    }
    g_string_append_c(out, '\n');
}

void why_render(const Why *why, gboolean all, gboolean colour, GString *out)
{
    Sheet sheet = {.why = why, .all = all, .colour = colour, .out = out};
    render_heading(why, out);
    for (PartKind kind = 0; kind <= PART_PHASE; kind++)
        render_breakdown(&sheet, kind);
    render_exit(&sheet);
    if (why->sides == 2)
        render_breakdown(&sheet, PART_MODULE);
    for (int side = 0; side < why->sides && (all || why->sides == 1); side++)
        why_render_tree(why, side, all, colour, out);
    render_breakdown(&sheet, PART_FUNCTION);
}
