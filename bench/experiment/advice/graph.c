#include "graph.h"

static void node_free(gpointer data)
{
    Node *node = data;
    g_free(node->name);
    g_array_unref(node->leaving);
    g_array_unref(node->entering);
    g_free(node);
}

static void add_node(Graph *graph, const char *name, const ProfilePart *module)
{
    Node node = {
        .name = g_strdup(name),
        .index = graph_size(graph),
        .module = module,
        .share = module ? given_share(graph->given, module->ns) : 0,
        .leaving = g_array_new(FALSE, FALSE, sizeof(Arc)),
        .entering = g_array_new(FALSE, FALSE, sizeof(Arc)),
    };
    named_list_add(graph->nodes, g_memdup2(&node, sizeof node));
}

/* nullptr if no such module was loaded. */
static const Node *find(const Graph *graph, const char *name)
{
    return named_list_find(graph->nodes, !name || module_is_main(name) ? "" : name);
}

static const Node *package_of(const Graph *graph, const Node *node)
{
    g_autofree char *name = module_bare_name(node->name);
    char *dot = strrchr(name, '.');
    if (!dot)
        return nullptr;
    *dot = '\0';
    const char *process = module_process(node->name);
    g_autofree char *whole = g_strconcat(name, process ? IN_PROCESS : nullptr, process, nullptr);
    return find(graph, whole);
}

/* Importing a module imports the packages that it is in. */
static void add_arcs(const Graph *graph, const Node *from, const Node *to, int binding)
{
    for (; from && to; to = package_of(graph, to)) {
        Arc arc = {.from = from->index, .to = to->index, .binding = binding};
        g_array_append_val(from->leaving, arc);
        g_array_append_val(to->entering, arc);
    }
}

static gboolean is_within(const char *name, const char *package)
{
    return g_str_has_prefix(name, package) && strchr(". ", name[strlen(package)]);
}

static gboolean asks_for(const Binding *binding, const char *module)
{
    if (!binding->name)
        return is_within(binding->module, module);
    g_autofree char *submodule = g_strconcat(binding->module, ".", binding->name, nullptr);
    return is_within(module, submodule);
}

static const Binding *binding_at(const Graph *graph, guint index)
{
    return graph->code->bindings->pdata[index];
}

/* `siblings` has the positions of the bindings on the edge's line. What none of them asks for by
 * name, each of them needs. */
static void add_edge_of_statement(Graph *graph, const ProfileEdge *edge, const GArray *siblings,
                                  guint command)
{
    gboolean is_asked = FALSE;
    for (guint i = 0; i < siblings->len; i++)
        is_asked |= asks_for(binding_at(graph, g_array_index(siblings, guint, i)), edge->to);
    for (guint i = 0; i < siblings->len; i++) {
        guint index = g_array_index(siblings, guint, i);
        const Binding *binding = binding_at(graph, index);
        if (is_asked && !asks_for(binding, edge->to))
            continue;
        add_arcs(graph, find(graph, edge->from), find(graph, edge->to), (int)index);
        for (char **import = binding->needs ? binding->needs->pdata[command] : nullptr;
             import && *import; import++)
            add_arcs(graph, find(graph, *import), find(graph, edge->to), NO_BINDING);
    }
}

static GHashTable *bindings_by_line(const OwnCode *code)
{
    GHashTable *by_line =
        g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < code->bindings->len; i++) {
        char *where = ((Binding *)code->bindings->pdata[i])->where;
        if (!g_hash_table_contains(by_line, where))
            g_hash_table_insert(by_line, where, g_array_new(FALSE, FALSE, sizeof(guint)));
        g_array_append_val(g_hash_table_lookup(by_line, where), i);
    }
    return by_line;
}

Graph *graph_new(const OwnCode *code, Given *given, guint command)
{
    Graph *graph = g_new(Graph, 1);
    *graph = (Graph){.given = given, .code = code, .nodes = named_list_new(node_free)};
    add_node(graph, "", nullptr);
    FOR_EACH (const ProfilePart, module, given->profile->modules->items)
        if (!find(graph, module->name))
            add_node(graph, module->name, module);
    g_autoptr(GHashTable) by_line = bindings_by_line(code);
    FOR_EACH (const ProfileEdge, edge, given->profile->edges->items) {
        const GArray *siblings = edge->where ? g_hash_table_lookup(by_line, edge->where) : nullptr;
        if (siblings)
            add_edge_of_statement(graph, edge, siblings, command);
        else
            add_arcs(graph, find(graph, edge->from), find(graph, edge->to), NO_BINDING);
    }
    return graph;
}

void graph_free(Graph *graph)
{
    named_list_free(graph->nodes);
    g_free(graph);
}

guint graph_size(const Graph *graph)
{
    return named_list_length(graph->nodes);
}

const Node *graph_node(const Graph *graph, guint index)
{
    return graph->nodes->items->pdata[index];
}

typedef struct {
    const Node *start;
    const bool *deferred;          /* or nullptr */
    gboolean passes_over_packages; /* arcs into the packages that hold their own source */
    const Arc **entered_by;        /* if set, gets the arc that first reaches each node */
} Walk;

/* The start itself is reached only by way of a cycle. Free it. */
static bool *reach(const Graph *graph, Walk walk)
{
    bool *reached = g_new0(bool, graph_size(graph));
    g_autofree guint *queue = g_new(guint, graph_size(graph) + 1);
    queue[0] = walk.start->index;
    for (guint next = 0, end = 1; next < end; next++) {
        const Node *node = graph_node(graph, queue[next]);
        for (guint i = 0; i < node->leaving->len; i++) {
            const Arc *arc = &g_array_index(node->leaving, Arc, i);
            if (reached[arc->to] || arc->to == ROOT_NODE ||
                (walk.deferred && arc->binding != NO_BINDING && walk.deferred[arc->binding]) ||
                (walk.passes_over_packages &&
                 is_within(node->name, graph_node(graph, arc->to)->name)))
                continue;
            reached[arc->to] = true;
            queue[end++] = arc->to;
            if (walk.entered_by)
                walk.entered_by[arc->to] = arc;
        }
    }
    return reached;
}

bool *graph_loaded(const Graph *graph, const bool *deferred)
{
    bool *loaded =
        reach(graph, (Walk){.start = graph_node(graph, ROOT_NODE), .deferred = deferred});
    loaded[ROOT_NODE] = true;
    return loaded;
}

double graph_share(const Graph *graph, const bool *nodes)
{
    double share = 0;
    for (guint i = 0; i < graph_size(graph); i++)
        share += nodes[i] ? graph_node(graph, i)->share : 0;
    return share;
}

static void forbid_family(const Graph *graph, guint index, bool *allowed)
{
    const Binding *member = binding_at(graph, index);
    for (guint i = 0; i < graph->code->bindings->len; i++)
        if (binding_at(graph, i)->file == member->file &&
            binding_at(graph, i)->family == member->family)
            allowed[i] = false;
}

static void keep_loaded(const Graph *graph, const Node *node, const Arc **entered_by, bool *allowed)
{
    g_autofree bool *loaded = graph_loaded(graph, allowed);
    for (const Arc *arc = entered_by[node->index]; arc && !loaded[arc->to];
         arc = entered_by[arc->from])
        if (arc->binding != NO_BINDING)
            forbid_family(graph, (guint)arc->binding, allowed);
}

static gboolean comes_with(const Graph *graph, const Node *module, const Node *user,
                           const bool *deferred)
{
    for (; user && user->index != ROOT_NODE; user = package_of(graph, user)) {
        g_autofree bool *reached = reach(graph, (Walk){.start = user, .deferred = deferred});
        if (user == module || reached[module->index])
            return TRUE;
    }
    return FALSE;
}

static gboolean is_in_cycle(const Graph *graph, const Node *node)
{
    g_autofree bool *reached = reach(graph, (Walk){.start = node, .passes_over_packages = TRUE});
    return reached[node->index];
}

void graph_protect(const Graph *graph, bool *allowed)
{
    g_autofree const Arc **entered_by = g_new0(const Arc *, graph_size(graph));
    g_free(reach(graph, (Walk){.start = graph_node(graph, ROOT_NODE), .entered_by = entered_by}));
    const GArray *reliances = graph->code->reliances;
    for (guint i = 0; i < reliances->len; i++) {
        const Reliance *reliance = &g_array_index(reliances, Reliance, i);
        const Node *module = find(graph, reliance->module);
        if (module && !comes_with(graph, module, find(graph, reliance->user), allowed))
            keep_loaded(graph, module, entered_by, allowed);
    }
    FOR_EACH (const Node, node, graph->nodes->items)
        if (node->module && node->module->is_own && is_in_cycle(graph, node))
            keep_loaded(graph, node, entered_by, allowed);
}
