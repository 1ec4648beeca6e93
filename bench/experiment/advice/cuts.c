#include "cuts.h"

/* As shares of a start: what a line of the patch must save, and a line that the user has to rework.
 */
constexpr double PRICE_OF_LINE = 0.001;
constexpr double PRICE_OF_BLOCKER = 0.005;

enum {
    MOST_CUTS = 20,
    /* Each candidate takes a walk over the graphs. */
    MOST_TARGETS = 1500,
};

typedef struct {
    const Cutting *cutting;
    const GPtrArray *bindings;
    guint count; /* of them */
    const bool *allowed;
    bool *deferred; /* so far */
} Search;

typedef struct {
    bool *deferred; /* with all that were before */
    double cost;
    const Graph *graph;
    guint target;
} Candidate;

double cuts_remaining_share(const GPtrArray *graphs, const bool *deferred)
{
    double share = 0;
    FOR_EACH (const Graph, graph, graphs) {
        g_autofree bool *loaded = graph_loaded(graph, deferred);
        share += graph_share(graph, loaded);
    }
    return share;
}

static double price_of(const Binding *binding)
{
    return binding->lines * PRICE_OF_LINE + (binding->blocker ? PRICE_OF_BLOCKER : 0);
}

static double cost_of(const Search *search, const bool *deferred)
{
    double cost = cuts_remaining_share(search->cutting->graphs, deferred);
    for (guint i = 0; i < search->count; i++)
        cost += deferred[i] ? price_of(search->bindings->pdata[i]) : 0;
    return cost;
}

static gboolean may_cut(const Search *search, const Arc *arc)
{
    return arc->binding != NO_BINDING && search->allowed[arc->binding];
}

/* Walks back from the target, and cuts each arc that comes from one of `sources`. Free it. */
static bool *cut_before(const Search *search, const Graph *graph, guint target, const bool *sources)
{
    bool *deferred = g_memdup2(search->deferred, search->count);
    g_autofree bool *seen = g_new0(bool, graph_size(graph));
    g_autofree guint *queue = g_new(guint, graph_size(graph));
    queue[0] = target;
    seen[target] = true;
    for (guint next = 0, end = 1; next < end; next++) {
        const GArray *entering = graph_node(graph, queue[next])->entering;
        for (guint i = 0; i < entering->len; i++) {
            const Arc *arc = &g_array_index(entering, Arc, i);
            if (arc->binding != NO_BINDING && search->deferred[arc->binding])
                continue;
            if (may_cut(search, arc) && sources[arc->from]) {
                deferred[arc->binding] = true;
            } else if (!seen[arc->from]) {
                seen[arc->from] = true;
                queue[end++] = arc->from;
            }
        }
    }
    return deferred;
}

/* Takes back each new binding that has no arc from what is loaded to what is not. */
static void drop_idle(const Search *search, const Graph *graph, bool *deferred)
{
    g_autofree bool *loaded = graph_loaded(graph, deferred);
    memcpy(deferred, search->deferred, search->count);
    for (guint from = 0; from < graph_size(graph); from++) {
        const GArray *leaving = graph_node(graph, from)->leaving;
        for (guint i = 0; loaded[from] && i < leaving->len; i++) {
            const Arc *arc = &g_array_index(leaving, Arc, i);
            if (!loaded[arc->to])
                deferred[arc->binding] = true;
        }
    }
}

/* A module with one importer goes with that one, unless a binding asks for it. */
static gboolean is_target(const Search *search, const Node *node)
{
    for (guint i = 0; i < node->entering->len; i++)
        if (may_cut(search, &g_array_index(node->entering, Arc, i)))
            return TRUE;
    return node->entering->len > 1;
}

/* The cut nearest to a module changes least of the program; the one nearest to the code that must
 * stay is rid of most. */
static void improve_by(const Search *search, const Graph *graph, Candidate *best)
{
    g_autofree bool *loaded = graph_loaded(graph, search->deferred);
    g_autofree bool *all = g_memdup2(search->allowed, search->count);
    for (guint i = 0; i < search->count; i++)
        all[i] |= search->deferred[i];
    g_autofree bool *staying = graph_loaded(graph, all);
    double remaining = cuts_remaining_share(search->cutting->graphs, search->deferred);
    for (guint target = 0, tried = 0; target < graph_size(graph) && tried < MOST_TARGETS;
         target++) {
        if (!loaded[target] || staying[target] || !is_target(search, graph_node(graph, target)))
            continue;
        tried++;
        const bool *sources[] = {loaded, staying};
        for (gsize i = 0; i < G_N_ELEMENTS(sources); i++) {
            g_autofree bool *deferred = cut_before(search, graph, target, sources[i]);
            drop_idle(search, graph, deferred);
            double cost = cost_of(search, deferred);
            if (cost >= best->cost ||
                remaining - cuts_remaining_share(search->cutting->graphs, deferred) <
                    search->cutting->least_share)
                continue;
            g_free(best->deferred);
            *best = (Candidate){g_steal_pointer(&deferred), cost, graph, target};
        }
    }
}

/* Takes back each binding that does not pay for its lines. */
static void prune(const Search *search, bool *deferred, const bool *kept)
{
    double cost = cost_of(search, deferred);
    for (guint i = 0; i < search->count; i++) {
        if (!deferred[i] || (kept && kept[i]))
            continue;
        deferred[i] = false;
        double without = cost_of(search, deferred);
        deferred[i] = without > cost;
        cost = MIN(cost, without);
    }
}

/* The new bindings, and those earlier ones without which the target would be back. Free it. */
static bool *whole_cut(const Search *search, const Candidate *chosen)
{
    const bool *already = search->cutting->already;
    bool *cut = g_new0(bool, search->count);
    for (guint i = 0; i < search->count; i++) {
        if (!chosen->deferred[i] || (already && already[i]))
            continue;
        chosen->deferred[i] = false;
        g_autofree bool *loaded = graph_loaded(chosen->graph, chosen->deferred);
        chosen->deferred[i] = true;
        cut[i] = !search->deferred[i] || loaded[chosen->target];
    }
    return cut;
}

static GPtrArray *choose_greedily(Search *search)
{
    const bool *already = search->cutting->already;
    g_free(search->deferred);
    search->deferred = already ? g_memdup2(already, search->count) : g_new0(bool, search->count);
    GPtrArray *cuts = g_ptr_array_new_with_free_func(g_free);
    while (cuts->len < MOST_CUTS) {
        Candidate best = {.cost = cost_of(search, search->deferred)};
        FOR_EACH (const Graph, graph, search->cutting->graphs)
            improve_by(search, graph, &best);
        if (!best.deferred)
            break;
        g_ptr_array_add(cuts, whole_cut(search, &best));
        g_free(search->deferred);
        search->deferred = best.deferred;
    }
    return cuts;
}

/* A later cut can make an earlier one idle, so the choice is made twice: the second time only among
 * the bindings that pay in the end. */
GPtrArray *cuts_choose(const Cutting *cutting)
{
    const GPtrArray *bindings = ((const Graph *)cutting->graphs->pdata[0])->code->bindings;
    if (!bindings->len)
        return g_ptr_array_new();
    Search search = {.cutting = cutting,
                     .bindings = bindings,
                     .count = bindings->len,
                     .allowed = cutting->allowed};
    g_ptr_array_unref(choose_greedily(&search));
    g_autofree bool *paying = g_memdup2(search.deferred, search.count);
    prune(&search, paying, cutting->already);
    search.allowed = paying;
    GPtrArray *cuts = choose_greedily(&search);
    g_free(search.deferred);
    return cuts;
}
