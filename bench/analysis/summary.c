#include "summary.h"

#include <math.h>

Estimate arm_level(const Arm *arm, const char *metric)
{
    const Series *series = arm_series(arm, metric);
    return series ? estimate_level(series_values(series), series->values->len, DEFAULT_ALPHA)
                  : (Estimate){};
}

typedef struct {
    const Series *wall;
    double low, high;
} Middle;

static Middle middle_half(const Series *wall)
{
    gsize count = wall->values->len;
    g_autofree double *copy = g_new(double, count);
    for (gsize i = 0; i < count; i++)
        copy[i] = (double)series_values(wall)[i];
    double low = select_rank(copy, count, count / 4);
    return (Middle){wall, low, select_rank(copy, count, count - 1 - count / 4)};
}

static double mean_over(Middle middle, const Series *series)
{
    double sum = 0, count = 0;
    for (guint i = 0; series && i < MIN(series->values->len, middle.wall->values->len); i++) {
        double wall = (double)series_values(middle.wall)[i];
        if (wall >= middle.low && wall <= middle.high) {
            sum += (double)series_values(series)[i];
            count++;
        }
    }
    return count > 0 ? sum / count : 0;
}

static GArray *counts_in(const Arm *arm, const char *phase, const NamedList *counters,
                         Middle middle)
{
    GArray *counts = g_array_new(FALSE, FALSE, sizeof(double));
    FOR_EACH (const NamedText, counter, counters->items) {
        g_autofree char *metric = metric_of_phase_count(phase, counter->name);
        const Series *series = arm_series(arm, metric);
        double count = series ? mean_over(middle, series) : NAN;
        g_array_append_val(counts, count);
    }
    return counts;
}

static void phase_clear(gpointer phase)
{
    g_array_unref(((PhaseShare *)phase)->counts);
}

GArray *arm_phases(const Arm *arm, const NamedList *counters)
{
    GArray *phases = g_array_new(FALSE, FALSE, sizeof(PhaseShare));
    g_array_set_clear_func(phases, phase_clear);
    Middle middle = {};
    FOR_EACH (const Series, series, arm->series) {
        const char *name = series->metric + strlen(METRIC_PHASE_PREFIX);
        if (!g_str_has_prefix(series->metric, METRIC_PHASE_PREFIX) ||
            !g_str_has_suffix(name, "_ns"))
            continue;
        if (!middle.wall)
            middle = middle_half(arm_series(arm, METRIC_WALL));
        PhaseShare phase = {.ns = mean_over(middle, series)};
        g_strlcpy(phase.name, name, MIN(sizeof phase.name, strlen(name) - strlen("_ns") + 1));
        g_strcanon(phase.name, G_CSET_a_2_z G_CSET_DIGITS "_", '_');
        g_autofree char *faults = g_strdup_printf(METRIC_PHASE_PREFIX "%s_faults", phase.name);
        phase.faults = mean_over(middle, arm_series(arm, faults));
        phase.counts = counts_in(arm, phase.name, counters, middle);
        g_array_append_val(phases, phase);
    }
    return phases;
}
