/* Imports that the commands do not need, deferred until something does. */
#include "kinds.h"

#include "../../analysis/savings.h"
#include "../../paths.h"
#include "cuts.h"

/* Of a start: what is worth reworking a line at module level for. */
constexpr double LARGE_SHARE = 0.05;
/* What is worth measuring by itself, and what is worth adding to other small cuts. */
constexpr double MEASURABLE_SHARE = 0.02;
constexpr double SMALL_SHARE = 0.004;

enum {
    /* Each is measured by itself. Any more are measured with the small ones, as the last. */
    MOST_CHANGES = 4,
    MOST_BLOCKED = 2,
};

/* What one cut does on top of those before it. */
typedef struct {
    const OwnCode *code;
    const GPtrArray *graphs;
    const bool *cut, *before;
    bool *after;
    const Graph *graph; /* of the command that gains most */
    GPtrArray *lost;    /* ProfilePart: the modules that this one no longer loads */
} Effect;

static GPtrArray *lost_modules(const Graph *graph, const bool *before, const bool *after)
{
    g_autofree bool *were = graph_loaded(graph, before), *are = graph_loaded(graph, after);
    GPtrArray *lost = g_ptr_array_new();
    for (guint i = 0; i < graph_size(graph); i++)
        if (were[i] && !are[i])
            g_ptr_array_add(lost, (gpointer)graph_node(graph, i)->module);
    return lost;
}

static double share_saved(const Graph *graph, const bool *before, const bool *after)
{
    g_autofree bool *were = graph_loaded(graph, before), *are = graph_loaded(graph, after);
    return graph_share(graph, were) - graph_share(graph, are);
}

static void add_all(bool *set, const bool *more, guint count)
{
    for (guint i = 0; i < count; i++)
        set[i] |= more[i];
}

static Effect effect_of(const GPtrArray *graphs, const bool *before, const bool *cut)
{
    Effect effect = {.graphs = graphs, .cut = cut, .before = before, .graph = graphs->pdata[0]};
    effect.code = effect.graph->code;
    effect.after = g_memdup2(before, effect.code->bindings->len);
    add_all(effect.after, cut, effect.code->bindings->len);
    /* The first command is the one that the user cares most about. */
    FOR_EACH (const Graph, graph, graphs)
        if (share_saved(graph, before, effect.after) >
            2 * share_saved(effect.graph, before, effect.after))
            effect.graph = graph;
    effect.lost = lost_modules(effect.graph, before, effect.after);
    return effect;
}

static void effect_clear(Effect *effect)
{
    g_free(effect->after);
    g_ptr_array_unref(effect->lost);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Effect, effect_clear)

/* The new binding without which least would be saved; with `is_blocked`, among those that are. */
static const Binding *leading_binding(const Effect *effect, gboolean is_blocked)
{
    const Binding *leading = nullptr;
    double most = -1;
    for (guint i = 0; i < effect->code->bindings->len; i++) {
        const Binding *binding = effect->code->bindings->pdata[i];
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): each set has a flag for each binding
        if (!effect->cut[i] || effect->before[i] || (is_blocked && !binding->blocker))
            continue;
        effect->after[i] = false;
        double remaining = cuts_remaining_share(effect->graphs, effect->after);
        effect->after[i] = true;
        if (remaining > most) {
            most = remaining;
            leading = binding;
        }
    }
    return leading;
}

static GStrv lines_of(const Effect *effect, gboolean are_blockers)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint i = 0; i < effect->code->bindings->len; i++) {
        const Binding *binding = effect->code->bindings->pdata[i];
        if (!effect->cut[i] || (are_blockers && !binding->blocker))
            continue;
        const CodeFile *file = effect->code->files.own->pdata[binding->file];
        char *line = are_blockers ? g_strdup_printf("%s:%u", file->shown, binding->blocker)
                                  : g_strdup(binding->where);
        if (g_ptr_array_find_with_equal_func(lines, line, g_str_equal, nullptr))
            g_free(line);
        else
            g_ptr_array_add(lines, line);
    }
    g_ptr_array_add(lines, nullptr);
    return (GStrv)g_ptr_array_steal(lines, nullptr);
}

static char *imported_name(const Effect *effect, const Binding *binding)
{
    g_autofree char *submodule = g_strconcat(binding->module, ".", binding->name, nullptr);
    return g_strdup(named_list_find(effect->graph->nodes, submodule) ? submodule : binding->module);
}

/* "197 modules, mostly urllib3" */
static char *describe_lost(const Effect *effect, const char *imported)
{
    const Given *given = effect->graph->given;
    g_autoptr(GHashTable) shares = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *mostly = nullptr;
    double whole = 0, most = 0;
    FOR_EACH (const ProfilePart, module, effect->lost) {
        g_autofree char *package = profile_package(given->profile, module->name);
        if (!g_hash_table_contains(shares, package))
            g_hash_table_insert(shares, g_strdup(package), g_new0(double, 1));
        double *share = g_hash_table_lookup(shares, package), own = given_share(given, module->ns);
        whole += own;
        *share += own;
        if (*share > most) {
            most = *share;
            g_free(mostly);
            mostly = g_steal_pointer(&package);
        }
    }
    gboolean is_news = mostly && most > whole / 2 && !g_str_has_prefix(imported, mostly);
    return g_strdup_printf("%u module%s%s%s", effect->lost->len, effect->lost->len == 1 ? "" : "s",
                           is_news ? ", mostly " : "", is_news ? mostly : "");
}

static char *risk_of(const Effect *effect)
{
    gboolean is_used_later = FALSE;
    for (guint i = 0; i < effect->code->bindings->len; i++)
        is_used_later |=
            effect->cut[i] && ((Binding *)effect->code->bindings->pdata[i])->is_used_later;
    if (!is_used_later)
        return g_strdup("Only annotations use it. Code that resolves them at run time may fail.");
    GString *risk = g_string_new("The time only moves for a command that uses it");
    FOR_EACH (const Graph, graph, effect->graphs)
        if (share_saved(graph, effect->before, effect->after) < LEAST_SAVING / 2)
            g_string_append_printf(risk, ", such as '%s'", graph->given->name);
    g_string_append(risk, ", and an error in importing it shows only then.");
    return g_string_free(risk, FALSE);
}

static void propose(Adviser *adviser, const Effect *effect, gboolean is_rest)
{
    const Binding *leading = leading_binding(effect, FALSE);
    g_autofree char *imported = imported_name(effect, leading),
                    *lost = describe_lost(effect, imported);
    GStrv lines = lines_of(effect, FALSE);
    guint others = g_strv_length(lines) - 1;
    g_autoptr(GString) what = g_string_new(nullptr);
    g_string_printf(what, "Defer the import of %s", imported);
    if (others)
        g_string_append_printf(what, ", and %u %s%s", others,
                               is_rest ? "smaller one" : "that must go with it",
                               is_rest && others > 1 ? "s" : "");
    g_string_append_printf(what, ": %s.", lost);
    Advice *advice =
        adviser_add(adviser, "defer-import", leading->where, what->str, effect->graph->given);
    advice->lines = lines;
    advice->risk = risk_of(effect);
    Change *change = adviser_propose(adviser, advice, effect->graph->given);
    for (guint i = 0; i < effect->code->bindings->len; i++) {
        const Binding *binding = effect->code->bindings->pdata[i];
        if (effect->cut[i])
            g_array_append_vals(change->edits, &(Edit){.file = binding->file, .id = binding->id},
                                1);
    }
}

static void name_blocker(Adviser *adviser, const Effect *effect)
{
    const Binding *leading = leading_binding(effect, TRUE);
    const CodeFile *file = effect->code->files.own->pdata[leading->file];
    g_autofree char *where = g_strdup_printf("%s:%u", file->shown, leading->blocker);
    g_autofree char *imported = imported_name(effect, leading),
                    *lost = describe_lost(effect, imported);
    GStrv lines = lines_of(effect, TRUE);
    g_autoptr(GString) what = g_string_new(nullptr);
    g_string_printf(what, "This line needs %s as its module loads, which blocks deferring %s.",
                    imported, lost);
    for (char **line = lines; *line; line++)
        if (!g_str_equal(*line, where))
            g_string_append_printf(what, " So does %s.", *line);
    const Given *given = effect->graph->given;
    Advice *advice = adviser_add(adviser, "blocked-import", where, what->str, given);
    advice->lines = lines;
    advice->risk = g_strdup("The use has to move into a function first. Then ask again.");
    g_autoptr(GArray) ns = times_new();
    FOR_EACH (const ProfilePart, module, effect->lost)
        times_add_all(ns, module->ns);
    advice_estimate(advice, given, ns);
}

static GPtrArray *choose(const GPtrArray *graphs, const bool *already)
{
    const GPtrArray *bindings = ((const Graph *)graphs->pdata[0])->code->bindings;
    g_autofree bool *allowed = g_new0(bool, bindings->len);
    for (guint i = 0; i < bindings->len; i++) {
        const Binding *binding = bindings->pdata[i];
        allowed[i] = binding->needs && (already || !binding->blocker);
    }
    FOR_EACH (const Graph, graph, graphs)
        graph_protect(graph, allowed);
    Cutting cutting = {.graphs = graphs,
                       .allowed = allowed,
                       .already = already,
                       .least_share = already ? LARGE_SHARE : SMALL_SHARE};
    return cuts_choose(&cutting);
}

static void name_blockers(Adviser *adviser, const GPtrArray *graphs, const bool *deferred)
{
    g_autoptr(GPtrArray) cuts = choose(graphs, deferred);
    guint named = 0;
    FOR_EACH (const bool, cut, cuts) {
        g_auto(Effect) effect = effect_of(graphs, deferred, cut);
        gboolean is_large = share_saved(effect.graph, deferred, effect.after) >= LARGE_SHARE;
        if (is_large && leading_binding(&effect, TRUE) && named++ < MOST_BLOCKED)
            name_blocker(adviser, &effect);
    }
}

void propose_deferrals(Adviser *adviser)
{
    guint count = adviser->code->bindings->len;
    if (!count)
        return;
    g_autoptr(GPtrArray) graphs = g_ptr_array_new_with_free_func((GDestroyNotify)graph_free);
    for (guint i = 0; i < adviser->givens->len; i++)
        g_ptr_array_add(graphs, graph_new(adviser->code, adviser->givens->pdata[i], i));
    g_autoptr(GPtrArray) cuts = choose(graphs, nullptr);
    g_autofree bool *deferred = g_new0(bool, count), *rest = g_new0(bool, count);
    guint joined = 0;
    FOR_EACH (const bool, cut, cuts) {
        g_auto(Effect) effect = effect_of(graphs, deferred, cut);
        gboolean is_small = share_saved(effect.graph, deferred, effect.after) < MEASURABLE_SHARE;
        if (is_small || adviser->changes->len + 1 == MOST_CHANGES) {
            add_all(rest, cut, count);
            joined++;
            continue;
        }
        propose(adviser, &effect, FALSE);
        add_all(deferred, cut, count);
    }
    g_auto(Effect) last = effect_of(graphs, deferred, rest);
    if (share_saved(last.graph, deferred, last.after) >= LEAST_SAVING) {
        propose(adviser, &last, joined > 1);
        add_all(deferred, rest, count);
    }
    FOR_EACH (const Graph, graph, graphs) {
        g_autoptr(GPtrArray) lost = lost_modules(graph, nullptr, deferred);
        FOR_EACH (const ProfilePart, module, lost)
            g_hash_table_add(graph->given->gone, g_strdup(module->name));
    }
    name_blockers(adviser, graphs, deferred);
}
