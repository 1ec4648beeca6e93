#include "gates.h"

#include "../experiment/gate.h"

constexpr double DEFAULT_LIMIT = 1.02;

/* The sign is required, because 0.02 could mean 2% or 0.02%. */
static gboolean read_limit(const char *text, double *limit, GError **error)
{
    char *end;
    double percent = g_ascii_strtod(text, &end);
    g_autofree char *rest = g_strstrip(g_strdup(end));
    if (end == text || !g_str_equal(rest, "%") || !(percent > -100 && percent < 1e6))
        return FAIL(error,
                    "a limit is a percentage with its sign, such as 2%%, 0.5%% or -10%%, not '%s'",
                    text);
    *limit = 1 + percent / 100;
    return TRUE;
}

static gboolean add_gate(Result *result, const char *text, double limit, GError **error)
{
    /* An event's own modifiers may hold '=' too. */
    gboolean has_modifiers = strchr(text, ':') && !g_str_has_suffix(text, "%");
    const char *equals = has_modifiers ? nullptr : strrchr(text, '=');
    g_autofree char *metric = g_strstrip(g_ascii_strdown(text, equals ? equals - text : -1));
    if (!g_utf8_validate(metric, -1, nullptr))
        return FAIL(error, "unknown metric %s", metric);
    if (equals && !read_limit(equals + 1, &limit, error))
        return FALSE;
    const Gate *earlier = named_list_find(result->gates, metric);
    if (earlier && earlier->limit != limit)
        return FAIL(error, "%s is given two limits, %g%% and %g%%: keep one", metric,
                    (earlier->limit - 1) * 100, (limit - 1) * 100);
    result_set_gate(result, metric, limit);
    return TRUE;
}

gboolean gates_include_time(const Options *options)
{
    return !options->max || g_ascii_strcasecmp(options->max, "none") != 0;
}

gboolean gates_from_options(const Options *options, Result *result, GError **error)
{
    double limit = DEFAULT_LIMIT;
    result->one_sided = TRUE;
    gboolean is_timed = gates_include_time(options);
    if (is_timed && options->max) {
        if (!read_limit(options->max, &limit, error))
            return FALSE;
        result_set_gate(result, METRIC_WALL, limit);
    }
    for (char **gate = options->gates; gate && *gate; gate++)
        if (!add_gate(result, *gate, limit, error))
            return FALSE;
    if (is_timed && !named_list_find(result->gates, METRIC_WALL)) {
        result_set_gate(result, METRIC_WALL, limit);
        /* Time is reported first. */
        GPtrArray *gates = result->gates->items;
        g_ptr_array_insert(gates, 0, g_ptr_array_steal_index(gates, gates->len - 1));
    }
    return TRUE;
}

void gates_add_events(const Result *result, GPtrArray *events)
{
    gint position = 0;
    FOR_EACH (const Gate, gate, result->gates->items)
        if (gate_is_event(gate->metric))
            g_ptr_array_insert(events, position++, gate->metric);
}
