#include "phases.h"

#include "../../../drivers/phase_names.h"

/* What is left of the sample for the phases still to come. */
typedef struct {
    Arm *arm;
    gint64 ns, faults;
    GArray *counts;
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

static void add_count(const Rest *rest, Phase phase, Count *left, gint64 value)
{
    g_autofree char *metric = metric_of_phase_count(phase_name(phase), left->event);
    arm_add_value(rest->arm, metric, value);
    left->value -= value;
}

/* A count that was read only in part may exceed its total. It is dropped later, with all its
 * phases. */
static gboolean read_counts(const char **at, const char *key, const Rest *rest, Phase phase)
{
    for (guint i = 0; i < rest->counts->len; i++) {
        gint64 value;
        if (!read_number(at, i ? "," : key, &value))
            return FALSE;
        Count *left = &g_array_index(rest->counts, Count, i);
        add_count(rest, phase, left, MIN(value, left->value));
    }
    return !rest->counts->len || read_text(at, "]");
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
    Phase phase = phase_by_name(name);
    return add_phase(rest, phase, ns, faults) && read_counts(at, ",\"counts\":[", rest, phase) &&
           read_text(at, "}");
}

static gboolean read_report(const char *at, gint64 launched_ns, Rest *rest)
{
    gint64 ns, faults;
    if (!read_number(&at, "{\"start_ns\":", &ns) ||
        !read_number(&at, ",\"start_faults\":", &faults))
        return FALSE;
    if (!add_phase(rest, PHASE_EXEC, ns - launched_ns, faults) ||
        !read_counts(&at, ",\"start_counts\":[", rest, PHASE_EXEC) ||
        !read_text(&at, ",\"phases\":["))
        return FALSE;
    do {
        if (!read_phase(&at, rest))
            return FALSE;
    } while (read_text(&at, ","));
    if (!g_str_equal(at, "]}\n") || !add_phase(rest, PHASE_EXIT, rest->ns, rest->faults))
        return FALSE;
    for (guint i = 0; i < rest->counts->len; i++) {
        Count *left = &g_array_index(rest->counts, Count, i);
        add_count(rest, PHASE_EXIT, left, left->value);
    }
    return TRUE;
}

gboolean phases_add(Arm *arm, const GString *report, const LaunchReply *reply, GArray *counts,
                    GError **error)
{
    if (!report->len)
        return FAIL(error, "reported no phases: it closed the driver's descriptor, or replaced "
                           "itself with another program");
    Rest rest = {
        .arm = arm,
        .counts = counts,
        .ns = reply_wall_ns(reply),
        .faults = reply->usage.ru_minflt + reply->usage.ru_majflt,
    };
    if (!read_report(report->str, reply->start_ns, &rest))
        return FAIL(error, "reported phases that make no sense\n%.80s", report->str);
    FOR_EACH (const Series, series, arm->series)
        if (g_str_has_prefix(series->metric, METRIC_PHASE_PREFIX) &&
            g_str_has_suffix(series->metric, "_ns") && series->values->len != arm_rounds(arm) + 1)
            return FAIL(error, "reported other phases than before: %s", series->metric);
    return TRUE;
}

static gboolean record(void *state, const Sample *sample, GError **error)
{
    g_autoptr(GString) report = launcher_report(sample->launcher);
    g_autoptr(GArray) counts = counters_of_last_sample(state);
    return phases_add(sample->arm, report, &sample->reply, counts, error);
}

Instrument instrument_phases(Counters *counters)
{
    return (Instrument){.state = counters, .record = record};
}
