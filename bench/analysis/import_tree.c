#include "import_tree.h"

#include "detail.h"

typedef struct Node {
    TreeRow row;
    struct Node *parent;
    GPtrArray *children;
} Node;

static void node_free(gpointer node)
{
    g_ptr_array_unref(((Node *)node)->children);
    g_free(node);
}

static Node *add_node(GPtrArray *nodes, const Part *module, double ns)
{
    Node node = {.row = {.module = module, .total_ns = ns}, .children = g_ptr_array_new()};
    g_ptr_array_add(nodes, g_memdup2(&node, sizeof node));
    return nodes->pdata[nodes->len - 1];
}

/* The root is the first. Unref it. */
static GPtrArray *link_nodes(const Why *why, int side)
{
    GPtrArray *nodes = g_ptr_array_new_with_free_func(node_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    Node *root = add_node(nodes, nullptr, 0);
    root->row.depth = -1;
    FOR_EACH (const Part, module, why->by[PART_MODULE].parts)
        if (module->entry[side])
            g_hash_table_insert(by_name, (char *)module->name,
                                add_node(nodes, module, module->ns[side]));
    for (guint i = 1; i < nodes->len; i++) {
        Node *node = nodes->pdata[i];
        const char *name = why_module_parent(node->row.module, side);
        Node *parent = name ? g_hash_table_lookup(by_name, name) : nullptr;
        node->parent = parent ? parent : root;
        g_ptr_array_add(node->parent->children, node);
    }
    return nodes;
}

static void add_up(Node *root)
{
    g_autoptr(GPtrArray) by_level = g_ptr_array_new();
    g_ptr_array_add(by_level, root);
    for (guint i = 0; i < by_level->len; i++)
        g_ptr_array_extend(by_level, ((Node *)by_level->pdata[i])->children, nullptr, nullptr);
    for (guint i = by_level->len - 1; i > 0; i--) {
        const Node *node = by_level->pdata[i];
        node->parent->row.total_ns += node->row.total_ns;
    }
}

static int cheapest_first(gconstpointer a, gconstpointer b)
{
    double left = (*(Node *const *)a)->row.total_ns, right = (*(Node *const *)b)->row.total_ns;
    return (left > right) - (left < right);
}

GArray *import_tree(const Why *why, int side)
{
    g_autoptr(GPtrArray) nodes = link_nodes(why, side);
    add_up(nodes->pdata[0]);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(TreeRow));
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_ptr_array_add(stack, nodes->pdata[0]);
    while (stack->len) {
        Node *node = g_ptr_array_steal_index(stack, stack->len - 1);
        if (node->parent) {
            node->row.depth = node->parent->row.depth + 1;
            g_array_append_val(rows, node->row);
        }
        g_ptr_array_sort(node->children, cheapest_first);
        g_ptr_array_extend(stack, node->children, nullptr, nullptr);
    }
    return rows;
}
