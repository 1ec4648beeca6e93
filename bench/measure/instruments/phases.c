#include "phases.h"

#include "../../../drivers/phase_names.h"

/* What is left of the sample for the phases still to come. */
typedef struct {
    Arm *arm;
    gint64 ns, faults;
    Phase next; /* none before this may come */
} Rest;

static gboolean add_phase(Rest *rest, Phase phase, gint64 ns, gint64 faults)
{
    if (phase < rest->next || phase == PHASE_COUNT)
        return FALSE;
    if (ns < 0 || ns > rest->ns || faults > rest->faults)
        return FALSE;
    rest->next = phase + 1;
    rest->ns -= ns;
    rest->faults -= faults;
    char metric[64];
    g_snprintf(metric, sizeof metric, METRIC_PHASE_PREFIX "%s_ns", phase_name(phase));
    arm_add_value(rest->arm, metric, ns);
    g_snprintf(metric, sizeof metric, METRIC_PHASE_PREFIX "%s_faults", phase_name(phase));
    arm_add_value(rest->arm, metric, faults);
    return TRUE;
}

/* The report is JSON for whoever runs a driver by hand, and always spelled in the one way. These
 * move `at` past what they match. */

static gboolean read_text(const char **at, const char *expected)
{
    if (!g_str_has_prefix(*at, expected))
        return FALSE;
    *at += strlen(expected);
    return TRUE;
}

static gboolean read_number(const char **at, const char *key, gint64 *number)
{
    if (!read_text(at, key) || !g_ascii_isdigit(**at))
        return FALSE;
    *number = g_ascii_strtoll(*at, (char **)at, 10);
    return TRUE;
}

static gboolean read_phase(const char **at, Rest *rest)
{
    if (!read_text(at, "{\"name\":\""))
        return FALSE;
    g_autofree char *name = g_strndup(*at, strcspn(*at, "\""));
    *at += strlen(name);
    gint64 ns, faults;
    if (!read_number(at, "\",\"ns\":", &ns) || !read_number(at, ",\"faults\":", &faults))
        return FALSE;
    return read_text(at, "}") && add_phase(rest, phase_by_name(name), ns, faults);
}

static gboolean read_report(const char *at, gint64 launched_ns, Rest *rest)
{
    gint64 ns, faults;
    if (!read_number(&at, "{\"start_ns\":", &ns) ||
        !read_number(&at, ",\"start_faults\":", &faults))
        return FALSE;
    if (!add_phase(rest, PHASE_EXEC, ns - launched_ns, faults) || !read_text(&at, ",\"phases\":["))
        return FALSE;
    do {
        if (!read_phase(&at, rest))
            return FALSE;
    } while (read_text(&at, ","));
    return g_str_equal(at, "]}\n") && add_phase(rest, PHASE_EXIT, rest->ns, rest->faults);
}

gboolean phases_add(Arm *arm, const GString *report, const LaunchReply *reply, GError **error)
{
    if (!report->len)
        return FAIL(error, "reported no phases: it closed the driver's descriptor, or replaced "
                           "itself with another program");
    Rest rest = {
        .arm = arm,
        .ns = reply_wall_ns(reply),
        .faults = reply->usage.ru_minflt + reply->usage.ru_majflt,
    };
    if (!read_report(report->str, reply->start_ns, &rest))
        return FAIL(error, "reported phases that make no sense\n%.80s", report->str);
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

Instrument instrument_phases()
{
    return (Instrument){.record = record};
}
