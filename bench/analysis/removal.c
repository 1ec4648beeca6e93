#include "removal.h"

enum {
    /* Each takes a walk over the whole graph. */
    MOST_IMPORTS = 100,
    MOST_PASSES = 50,
};

static const char *importer_of(const ProfileEdge *edge)
{
    return edge->from && !module_is_main(edge->from) ? edge->from : "";
}

static void list_under(GHashTable *edges, const char *module, ProfileEdge *edge)
{
    if (!g_hash_table_contains(edges, module))
        g_hash_table_insert(edges, (char *)module, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(edges, module), edge);
}

/* For each module, a GPtrArray of the edges that need it. Those of the roots are under "". */
static GHashTable *edges_by_importer(const Profile *profile)
{
    GHashTable *edges =
        g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (ProfileEdge, edge, profile->edges->items) {
        list_under(edges, importer_of(edge), edge);
        if (edge->via)
            list_under(edges, edge->via, edge);
    }
    return edges;
}

/* What a dependency's function imports goes with that dependency, and with its caller. */
static gboolean is_taken(const ProfileEdge *edge, GHashTable *loaded)
{
    const char *importer = importer_of(edge);
    return (!*importer || g_hash_table_contains(loaded, importer)) &&
           (!edge->via || g_hash_table_contains(loaded, edge->via));
}

/* The edges to leave out. With all nullptr, there are none. */
typedef struct {
    const char *package, *where; /* those into the package from this line */
    GHashTable *carriers;        /* the user's own, into any of these modules */
    const char *file;            /* all of this file's */
} Cut;

static gboolean leads_into(const ProfileEdge *edge, const char *package)
{
    size_t length = strlen(package);
    return strncmp(edge->to, package, length) == 0 && strchr(". ", edge->to[length]);
}

static gboolean is_cut(const Cut *cut, const ProfileEdge *edge)
{
    if (cut->file)
        return edge->where && g_str_has_prefix(edge->where, cut->file) &&
               edge->where[strlen(cut->file)] == ':';
    if (cut->carriers)
        return edge->is_own && g_hash_table_contains(cut->carriers, edge->to);
    return cut->package && leads_into(edge, cut->package) &&
           g_strcmp0(edge->where, cut->where) == 0;
}

static gboolean is_third_party(const Profile *profile, const char *name)
{
    const ProfilePart *module = name ? named_list_find(profile->modules, name) : nullptr;
    return module && !module->is_own && g_strcmp0(module->distribution, STANDARD_LIBRARY) != 0;
}

/* The package's modules; and, unless it is of the standard library, which nearly all code needs,
 * those of other dependencies that import it in turn. Unref it. */
static GHashTable *carriers_of(const Profile *profile, const char *package)
{
    GHashTable *carriers = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (ProfileEdge, edge, profile->edges->items)
        if (leads_into(edge, package))
            g_hash_table_add(carriers, edge->to);
    gboolean has_grown = TRUE;
    for (int pass = 0; has_grown && pass < MOST_PASSES; pass++) {
        has_grown = FALSE;
        FOR_EACH (ProfileEdge, edge, profile->edges->items)
            if (g_hash_table_contains(carriers, edge->to) && is_third_party(profile, edge->to) &&
                is_third_party(profile, edge->from))
                has_grown |= g_hash_table_add(carriers, edge->from);
    }
    return carriers;
}

/* For each module that is still loaded, the edge that reaches it first. Unref it. */
static GHashTable *reached(GHashTable *edges, Cut cut)
{
    GHashTable *seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_add(queue, "");
    for (guint next = 0; next < queue->len; next++) {
        const GPtrArray *leaving = g_hash_table_lookup(edges, queue->pdata[next]);
        for (guint i = 0; leaving && i < leaving->len; i++) {
            ProfileEdge *edge = leaving->pdata[i];
            if (g_hash_table_contains(seen, edge->to) || is_cut(&cut, edge) ||
                !is_taken(edge, seen))
                continue;
            g_hash_table_insert(seen, edge->to, edge);
            g_ptr_array_add(queue, edge->to);
        }
    }
    return seen;
}

/* ProfilePart. Unref it. */
static GPtrArray *lost_modules(const Profile *profile, GHashTable *before, GHashTable *after)
{
    GPtrArray *lost = g_ptr_array_new();
    FOR_EACH (ProfilePart, module, profile->modules->items)
        if (g_hash_table_contains(before, module->name) &&
            !g_hash_table_contains(after, module->name))
            g_ptr_array_add(lost, module);
    return lost;
}

static double lost_ns(const Why *why, GHashTable *before, GHashTable *after)
{
    g_autoptr(GPtrArray) lost = lost_modules(why->arm[0]->profile, before, after);
    g_autoptr(GArray) times = times_new();
    FOR_EACH (const ProfilePart, module, lost)
        times_add_all(times, module->ns);
    return times_median(times, why->whole.amount.count);
}

/* Follows the costliest module that stays back to a line of the user's, or else to the line that
 * asks for it. */
static const char *line_that_keeps(const Why *why, const Share *share, GHashTable *after)
{
    const ProfileEdge *keeper = nullptr;
    double most_ns = -1;
    FOR_EACH (const ProfilePart, module, share->modules) {
        const ProfileEdge *edge = g_hash_table_lookup(after, module->name);
        double ns = edge ? times_median(module->ns, why->whole.amount.count) : -1;
        if (ns > most_ns) {
            most_ns = ns;
            keeper = edge;
        }
    }
    const ProfileEdge *edge = keeper;
    for (guint left = g_hash_table_size(after); edge && !edge->is_own && left; left--)
        edge = edge->from ? g_hash_table_lookup(after, edge->from) : nullptr;
    if (edge && edge->is_own)
        return edge->where;
    return keeper ? keeper->where : nullptr;
}

static guint other_lines(const Profile *profile, const Cut *all, const char *first)
{
    g_autoptr(GHashTable) lines = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const ProfileEdge, edge, profile->edges->items)
        if (edge->where && is_cut(all, edge))
            g_hash_table_add(lines, edge->where);
    g_hash_table_remove(lines, first);
    return g_hash_table_size(lines);
}

GPtrArray *modules_needed_only_by(const Profile *profile, const char *file)
{
    g_autoptr(GHashTable) edges = edges_by_importer(profile);
    g_autoptr(GHashTable) before = reached(edges, (Cut){});
    g_autoptr(GHashTable) after = reached(edges, (Cut){.file = file});
    return lost_modules(profile, before, after);
}

static gboolean is_among_the_largest(const Why *why, const Part *import)
{
    const GPtrArray *ranked = why->by[PART_IMPORT].ranked;
    return ranked->len <= MOST_IMPORTS ||
           import->amount.value > ((const Part *)ranked->pdata[MOST_IMPORTS])->amount.value;
}

Removal why_removal(const Why *why, const Part *import)
{
    const Profile *profile = why->arm[0]->profile;
    if (why->sides == 2 || !import->significant || !is_among_the_largest(why, import))
        return (Removal){};
    const Share *share = import->share[0];
    g_autoptr(GHashTable) edges = edges_by_importer(profile);
    g_autoptr(GHashTable) before = reached(edges, (Cut){});
    if (!g_hash_table_contains(before, share->module->name))
        return (Removal){};
    g_autofree char *package = profile_package(profile, share->name);
    Cut one = {.package = package, .where = share->module->where};
    g_autoptr(GHashTable) without_one = reached(edges, one);
    g_autoptr(GHashTable) carriers = carriers_of(profile, package);
    Cut all = {.carriers = carriers};
    g_autoptr(GHashTable) without_all = reached(edges, all);
    return (Removal){
        .is_known = TRUE,
        .alone_ns = lost_ns(why, before, without_one),
        .needed_by = line_that_keeps(why, share, without_one),
        .still_needed_by = line_that_keeps(why, share, without_all),
        .others = other_lines(profile, &all, one.where),
        .together_ns = lost_ns(why, before, without_all),
    };
}
