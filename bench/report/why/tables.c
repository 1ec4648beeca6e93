#include "why.h"

#include "../../analysis/modules.h"
#include "../table.h"
#include "../text.h"

enum {
    NAME_WIDTH = 28,
    NOTE_WIDTH = 30,
    ROWS = 12,
};

static void add_side(Table *table, const Part *part, int side)
{
    table_take(table,
               part->times[side] ? g_strdup_printf("%.2f", part->ns[side] / 1e6) : g_strdup("-"));
}

static void add_figures(Table *table, const Why *why, const char *label, const Part *part)
{
    table_start_row(table);
    table_take(table, text_shortened(label, NAME_WIDTH));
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

static char *module_note(const Why *why, const Part *module)
{
    const char *was = why_module_arrival(why, module, 0);
    const char *is = why_module_arrival(why, module, 1);
    const char *importer = module_importer(is ? why->arm[1] : why->arm[0], module->name);
    gboolean changed = was && is && !g_str_equal(was, is);
    GString *text = g_string_new(NULL);
    if (changed)
        g_string_append_printf(text, "%s>", was);
    g_string_append(text, is ? is : was);
    if (importer)
        g_string_append_printf(text, ", by %s", importer);
    return g_string_free(text, FALSE);
}

static char *note(const Why *why, PartKind kind, const Part *part)
{
    double ns;
    const char *function = kind == PART_FUNCTION ? why_leading_function(why, part, &ns) : NULL;
    if (function) {
        g_autofree char *amount = why_amount_text(why, ns);
        g_autofree char *name = text_shortened(function, NOTE_WIDTH - 7);
        return g_strconcat(name, " ", amount, NULL);
    }
    return kind == PART_MODULE ? module_note(why, part) : g_strdup("");
}

static void render_breakdown(const Why *why, PartKind kind, gboolean all, gboolean colour,
                             GString *out)
{
    static const char *const titles[] = {"By phase, in ms", "By module (own time), in ms",
                                         "By group of C functions, in ms"};
    static const char *const notes[] = {"", "arrival, importer", "led by"};
    const Breakdown *by = &why->by[kind];
    if (!by->parts->len)
        return;
    g_autoptr(Table) table = table_new();
    table_add_column(table, part_kind_names[kind], FALSE);
    table_add_columns(table, why->sides == 2 ? ">A|>B|>B - A|interval" : ">time|interval");
    table_add_column(table, notes[kind], FALSE);
    const GPtrArray *shown = why->sides == 1 && kind == PART_PHASE ? by->parts : by->ranked;
    guint count = all || kind != PART_MODULE ? shown->len : MIN(shown->len, ROWS);
    double rest_ns = 0;
    FOR_EACH (const Part, part, by->parts)
        rest_ns += part->amount.value;
    for (guint i = 0; i < count; i++) {
        const Part *part = shown->pdata[i];
        add_figures(table, why, why_label(kind, part), part);
        g_autofree char *text = note(why, kind, part);
        table_take(table, text_shortened(text, NOTE_WIDTH));
        rest_ns -= part->amount.value;
    }
    g_autofree char *others = g_strdup_printf("%u %s", by->parts->len - count,
                                              count < shown->len ? "smaller" : "within noise");
    if (count < by->parts->len)
        add_sum(table, why, others, rest_ns);
    if (kind == PART_MODULE)
        add_figures(table, why, "outside any module", &why->outside_modules);
    add_sum(table, why, "unexplained", by->remainder_ns);
    add_figures(table, why, "whole", &why->whole);
    table_render(table, titles[kind], colour, out);
}

static void render_heading(const Why *why, GString *out)
{
    for (int side = 0; side < why->sides; side++) {
        g_autofree char *name = text_shortened(why->arm[side]->name, LINE_WIDTH - 3);
        g_autofree char *time = text_of_value(METRIC_WALL, why->whole.ns[side]);
        g_autofree char *cost = text_of_ratio(why->probe_cost[side].value);
        g_autofree char *interval = text_of_interval(why->probe_cost[side]);
        g_string_append_printf(
            out, "%c: %s\n   %s in %zu rounds without the probe, which adds %s (%s)\n", 'A' + side,
            name, time, why->whole.amount.count, cost, interval);
    }
    g_string_append_c(out, '\n');
}

void why_render(const Why *why, gboolean all, gboolean colour, GString *out)
{
    render_heading(why, out);
    render_breakdown(why, PART_PHASE, all, colour, out);
    render_breakdown(why, PART_MODULE, all && why->sides == 2, colour, out);
    for (int side = 0; side < why->sides && (all || why->sides == 1); side++)
        why_render_tree(why, side, all, colour, out);
    render_breakdown(why, PART_FUNCTION, all, colour, out);
}
