#include "gates.h"

#include "../measure/simulate.h"

static const double DEFAULT_LIMIT = 1.02;

/* The sign is required, because 0.02 could mean 2% or 0.02%. */
static gboolean read_limit(const char *text, double *limit, GError **error)
{
    char *end;
    double percent = g_ascii_strtod(text, &end);
    g_autofree char *rest = g_strstrip(g_strdup(end));
    *limit = 1 + percent / 100;
    return (end != text && g_str_equal(rest, "%") && percent >= 0 && percent < 1e6) ||
           FAIL(error, "a limit is a percentage with its sign, such as 2%% or 0.5%%, not '%s'",
                text);
}

static gboolean add_gate(json_t *gates, const char *text, double limit, GError **error)
{
    /* An event's own modifiers may hold '=' too. */
    const char *equals =
        g_str_has_suffix(text, "%") || !strchr(text, ':') ? strrchr(text, '=') : NULL;
    g_autofree char *metric = g_strstrip(g_ascii_strdown(text, equals ? equals - text : -1));
    return (!equals || read_limit(equals + 1, &limit, error)) &&
           (json_object_set_new(gates, metric, json_real(limit)) == 0 ||
            FAIL(error, "unknown metric %s", metric));
}

json_t *gates_from_options(const Options *options, GError **error)
{
    double limit = DEFAULT_LIMIT;
    gboolean timed = !options->max || g_ascii_strcasecmp(options->max, "none") != 0;
    if (!timed && !options->gates) {
        (void)FAIL(error, "--max none leaves nothing to gate on: add a --gate");
        return NULL;
    }
    if (options->max && timed && !read_limit(options->max, &limit, error))
        return NULL;
    g_autoptr(json_t) gates = json_object();
    if (timed)
        json_object_set_new(gates, METRIC_WALL, json_real(limit));
    for (char **gate = options->gates; gate && *gate; gate++)
        if (!add_gate(gates, *gate, limit, error))
            return NULL;
    return g_steal_pointer(&gates);
}

GStrv gates_events(json_t *gates, const Options *options)
{
    g_autoptr(GStrvBuilder) events = g_strv_builder_new();
    const char *metric;
    json_t *limit;
    json_object_foreach (gates, metric, limit)
        if (!sampler_always_takes(metric) && !g_str_equal(metric, METRIC_SIMULATED))
            g_strv_builder_add(events, metric);
    if (options->events)
        g_strv_builder_addv(events, (const char **)options->events);
    return g_strv_builder_end(events);
}

gboolean gates_are_measurable(json_t *gates, const Measuring *measuring, GError **error)
{
    const char *metric;
    json_t *limit;
    json_object_foreach (gates, metric, limit) {
        const char *obstacle = counters_obstacle(rounds_counters(measuring->rounds), metric);
        if (obstacle)
            return FAIL(error, "cannot gate on %s: %s; try --gate " METRIC_SIMULATED, metric,
                        obstacle);
    }
    return !json_object_get(gates, METRIC_SIMULATED) || simulate_is_possible(error);
}
