#include "why.h"

#include "../table.h"
#include "../text.h"

enum {
    NAME_WIDTH = 30,
    MOST_INDENT = 12,
};

/* Without `all`, a module is shown if it and its imports take this share of the whole. */
static const double LEAST_SHARE = 0.01;

typedef struct Node {
    const Part *module;
    struct Node *parent, *first_child, *next;
    double total_ns;
} Node;

/* The step of the first name, or else of the second. */
static const char *const columns[][3] = {
    {"find", "find"}, {"read", "read"},       {"decode", "unmarshal", "compile"},
    {"load", "load"}, {"init", "initialize"}, {"exec", "execute"},
};

/* Depth first, without recursion. Nodes on a cycle, as a damaged file may hold, are not reached. */
static Node *step(Node *node, gboolean descend, int *depth, gboolean add_up)
{
    if (descend && node->first_child) {
        ++*depth;
        return node->first_child;
    }
    for (; node->parent; node = node->parent, --*depth) {
        node->parent->total_ns += add_up ? node->total_ns : 0;
        if (node->next)
            return node->next;
    }
    return NULL;
}

/* The root is the last of the nodes. */
static Node *build(const GPtrArray *modules, int side)
{
    Node *nodes = g_new0(Node, modules->len + 1), *root = &nodes[modules->len];
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < modules->len; i++) {
        nodes[i].module = modules->pdata[i];
        nodes[i].total_ns = nodes[i].module->ns[side];
        if (nodes[i].module->entry[side])
            g_hash_table_insert(by_name, (char *)nodes[i].module->name, &nodes[i]);
    }
    for (Node *node = root; node-- > nodes;) {
        const ProfilePart *entry = node->module->entry[side];
        const char *name = why_module_parent(node->module, side);
        Node *parent = name ? g_hash_table_lookup(by_name, name) : NULL;
        if (entry) {
            node->parent = parent ? parent : root;
            node->next = node->parent->first_child;
            node->parent->first_child = node;
        }
    }
    int depth = 0;
    for (Node *node = root; node;)
        node = step(node, TRUE, &depth, TRUE);
    return nodes;
}

static void add_ms(Table *table, double ns)
{
    table_take(table, ns < 0 ? g_strdup("") : g_strdup_printf("%.2f", ns / 1e6));
}

static void add_row(Table *table, const Why *why, const Node *node, int side, int depth)
{
    int indent = MIN(depth, MOST_INDENT);
    g_autofree char *name = text_shortened(node->module->name, NAME_WIDTH - indent);
    table_start_row(table);
    table_take(table, g_strdup_printf("%*s%s", indent, "", name));
    table_add(table, why_module_arrival(why, node->module, side));
    add_ms(table, node->total_ns);
    add_ms(table, node->module->ns[side]);
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++) {
        double ns = why_step_ns(node->module, side, columns[i][1]);
        add_ms(table,
               ns < 0 && columns[i][2] ? why_step_ns(node->module, side, columns[i][2]) : ns);
    }
}

void why_render_tree(const Why *why, int side, gboolean all, gboolean colour, GString *out)
{
    const GPtrArray *modules = why->by[PART_MODULE].parts;
    g_autofree Node *nodes = build(modules, side);
    g_autoptr(Table) table = table_new();
    table_add_columns(table, "module|arrival|>total|>own");
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
        table_add_column(table, columns[i][0], TRUE);
    int depth = 0;
    for (Node *node = nodes[modules->len].first_child; node;) {
        gboolean shown = all || node->total_ns >= LEAST_SHARE * why->whole.ns[side];
        if (shown)
            add_row(table, why, node, side, depth);
        node = step(node, shown, &depth, FALSE);
    }
    g_autofree char *title =
        g_strdup_printf("Imports of %c%s, in ms (decode: unmarshalling or compiling)", 'A' + side,
                        all ? "" : " that take 1% or more");
    table_render(table, title, colour, out);
}
