#include "table.h"

#include "text.h"

typedef struct {
    char *text;
    const char *style; /* an SGR parameter, or nullptr */
    int width;
} Cell;

typedef struct {
    int width;
    gboolean right;
} Column;

struct Table {
    GArray *columns;
    GPtrArray *rows; /* of GArray of Cell; the first holds the headings */
};

static void cell_clear(gpointer cell)
{
    g_free(((Cell *)cell)->text);
}

void table_start_row(Table *table)
{
    GArray *row = g_array_new(FALSE, FALSE, sizeof(Cell));
    g_array_set_clear_func(row, cell_clear);
    g_ptr_array_add(table->rows, row);
}

Table *table_new()
{
    Table *table = g_new(Table, 1);
    table->columns = g_array_new(FALSE, FALSE, sizeof(Column));
    table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    table_start_row(table);
    return table;
}

void table_free(Table *table)
{
    g_array_unref(table->columns);
    g_ptr_array_unref(table->rows);
    g_free(table);
}

static void add_cell(Table *table, const char *text, const char *style)
{
    GArray *row = table->rows->pdata[table->rows->len - 1];
    g_assert(row->len < table->columns->len);
    Cell cell = {text_printable(text), style, 0};
    for (const char *at = cell.text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        cell.width += g_unichar_iswide(character) ? 2 : !g_unichar_iszerowidth(character);
    }
    Column *column = &g_array_index(table->columns, Column, row->len);
    column->width = MAX(column->width, cell.width);
    g_array_append_val(row, cell);
}

void table_add_column(Table *table, const char *heading, gboolean right)
{
    Column column = {0, right};
    g_array_append_val(table->columns, column);
    add_cell(table, heading, "2");
}

void table_add_columns(Table *table, const char *headings)
{
    g_auto(GStrv) each = g_strsplit(headings, "|", -1);
    for (char **heading = each; *heading; heading++)
        table_add_column(table, *heading + (**heading == '>'), **heading == '>');
}

void table_add(Table *table, const char *text)
{
    add_cell(table, text, nullptr);
}

void table_take(Table *table, char *text)
{
    add_cell(table, text, nullptr);
    g_free(text);
}

void table_add_verdict(Table *table, Verdict verdict)
{
    static const char *const styles[] = {
        [VERDICT_INCONCLUSIVE] = "33", [VERDICT_SLOWER] = "31",     [VERDICT_FASTER] = "32",
        [VERDICT_PASS] = "32",         [VERDICT_REGRESSION] = "31",
    };
    add_cell(table, verdict_name(verdict), styles[verdict]);
}

static void render_row(const Table *table, const GArray *row, gboolean colour, GString *out)
{
    int pending = 0; /* spaces, written only if something follows them */
    for (guint i = 0; i < row->len; i++) {
        const Cell *cell = &g_array_index(row, Cell, i);
        const Column *column = &g_array_index(table->columns, Column, i);
        int room = column->width - cell->width;
        pending += 2 + (column->right ? room : 0);
        if (*cell->text) {
            g_string_append_printf(out, "%*s", pending, "");
            if (colour && cell->style)
                g_string_append_printf(out, "\033[%sm%s\033[0m", cell->style, cell->text);
            else
                g_string_append(out, cell->text);
            pending = 0;
        }
        pending += column->right ? 0 : room;
    }
    g_string_append_c(out, '\n');
}

void table_render(const Table *table, const char *title, gboolean colour, GString *out)
{
    if (table->rows->len < 2)
        return;
    g_autofree char *printable = text_printable(title);
    if (*title)
        g_string_append_printf(out, colour ? "\033[1m%s\033[0m\n" : "%s\n", printable);
    FOR_EACH (const GArray, row, table->rows)
        render_row(table, row, colour, out);
    g_string_append_c(out, '\n');
}
