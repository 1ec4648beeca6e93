#include "phases.h"

#include "../../json.h"

enum {
    MAX_PHASES = 16,
    MAX_NAME = 24,
};

/* What is left of the sample for the phases still to come. */
typedef struct {
    Arm *arm;
    json_int_t ns, faults;
} Rest;

static gboolean take(Rest *rest, const char *name, json_int_t ns, json_int_t faults)
{
    gsize length = strlen(name);
    if (ns < 0 || ns > rest->ns || faults < 0 || faults > rest->faults || !length ||
        length > MAX_NAME || strspn(name, G_CSET_a_2_z) != length)
        return FALSE;
    rest->ns -= ns;
    rest->faults -= faults;
    char metric[64];
    g_snprintf(metric, sizeof metric, METRIC_PHASE_PREFIX "%s_ns", name);
    arm_add_value(rest->arm, metric, ns);
    g_snprintf(metric, sizeof metric, METRIC_PHASE_PREFIX "%s_faults", name);
    arm_add_value(rest->arm, metric, faults);
    return TRUE;
}

static gboolean take_all(Rest *rest, json_t *root, gint64 launched_ns)
{
    json_int_t ns, faults;
    json_t *phases;
    if (json_unpack(root, "{sI sI so}", "start_ns", &ns, "start_faults", &faults, "phases",
                    &phases) < 0 ||
        !json_array_size(phases) || json_array_size(phases) > MAX_PHASES || ns < launched_ns ||
        !take(rest, "exec", ns - launched_ns, faults))
        return FALSE;
    for (size_t i = 0; i < json_array_size(phases); i++) {
        const char *name;
        if (json_unpack(json_array_get(phases, i), "{ss sI sI}", "name", &name, "ns", &ns, "faults",
                        &faults) < 0 ||
            !take(rest, name, ns, faults))
            return FALSE;
    }
    return take(rest, "exit", rest->ns, rest->faults);
}

gboolean phases_add(Arm *arm, const GString *report, const LaunchReply *reply, GError **error)
{
    if (!report->len)
        return FAIL(error, "reported no phases: it closed the driver's descriptor, or replaced "
                           "itself with another program");
    g_autoptr(json_t) root = json_loadb(report->str, report->len, 0, NULL);
    Rest rest = {arm, reply->end_ns - reply->start_ns,
                 reply->usage.ru_minflt + reply->usage.ru_majflt};
    if (!take_all(&rest, root, reply->start_ns))
        return FAIL(error, "reported phases that make no sense: %.80s", report->str);
    FOR_EACH (const Series, series, arm->series)
        if (g_str_has_prefix(series->metric, METRIC_PHASE_PREFIX) &&
            series->values->len != arm_rounds(arm) + 1)
            return FAIL(error, "reported other phases than before: %s", series->metric);
    return TRUE;
}

static gboolean record(void *state, const Sample *sample, GError **error)
{
    g_autoptr(GString) report = launcher_report(sample->launcher);
    return phases_add(sample->arm, report, &sample->reply, error);
}

Instrument instrument_phases(void)
{
    return (Instrument){.record = record};
}
