#include "why.h"

#include "../../analysis/import_tree.h"
#include "../table.h"

enum {
    MOST_INDENT = 16
};

/* Without `all`, a module is shown if it and its imports take this share of the whole. */
constexpr double LEAST_SHARE = 0.03;

static const char *const steps[] = {"find", "read",       "unmarshal", "compile",
                                    "load", "initialize", "execute"};

static void add_ms(Table *table, double ns)
{
    table_take(table, ns < 0 ? g_strdup("") : g_strdup_printf("%.2f", ns / 1e6));
}

static void add_row(Table *table, const Why *why, const TreeRow *row, int side, gboolean all)
{
    const Part *module = row->module;
    table_start_row(table);
    table_take(table, g_strdup_printf("%*s%s", MIN(row->depth, MOST_INDENT), "", module->name));
    add_ms(table, row->total_ns);
    add_ms(table, module->ns[side]);
    for (gsize i = 0; all && i < G_N_ELEMENTS(steps); i++)
        add_ms(table, why_step_ns(module, side, steps[i]));
    if (all)
        table_add(table, why_module_arrival(why, module, side));
    table_add(table, module->entry[side]->where ? module->entry[side]->where : "");
}

void why_render_tree(const Why *why, int side, gboolean all, gboolean colour, GString *out)
{
    g_autoptr(GArray) rows = import_tree(why, side);
    g_autoptr(Table) table = table_new();
    table_add_columns(table, "module|>total|>own");
    for (gsize i = 0; all && i < G_N_ELEMENTS(steps); i++)
        table_add_column(table, steps[i], TRUE);
    table_add_columns(table, all ? "loaded from|imported at" : "imported at");
    for (guint i = 0; i < rows->len; i++) {
        const TreeRow *row = &g_array_index(rows, TreeRow, i);
        if (all || row->total_ns >= LEAST_SHARE * why->whole.ns[side])
            add_row(table, why, row, side, all);
    }
    const char *whose = side ? " of B" : " of A";
    g_autofree char *title =
        g_strdup_printf("The tree of imports%s%s, in ms", why->sides == 2 ? whose : "",
                        all ? "" : " that take 3% or more");
    table_render(table, title, colour, out);
}
