/* As `python -X importtime` prints it, for tuna: the median of each module of the last arm. */
#include "format.h"

#include "../../analysis/import_tree.h"
#include "../text.h"

enum {
    /* Python's own recursion limit keeps real trees far shallower. */
    MOST_DEPTH = 500
};

static gboolean write_importtime(const Export *export, GString *out, GError **error)
{
    const Why *why = export_why(export);
    if (!why)
        return FAIL(error, "it holds no profile: make one with 'startbench why'");
    int side = why->sides - 1;
    g_autoptr(GArray) rows = import_tree(why, side);
    g_string_append(out, "import time: self [us] | cumulative | imported package\n");
    /* A module comes after all that it imports. */
    for (guint i = rows->len; i-- > 0;) {
        const TreeRow *row = &g_array_index(rows, TreeRow, i);
        g_autofree char *name = g_strdelimit(text_printable(row->module->name), "|", '/');
        g_string_append_printf(out, "import time: %9.0f | %10.0f | %*s%s\n",
                               row->module->ns[side] / 1e3, row->total_ns / 1e3,
                               2 * MIN(row->depth, MOST_DEPTH), "", g_strstrip(name));
    }
    return TRUE;
}

const Format format_importtime = {.name = "importtime", .write = write_importtime};
