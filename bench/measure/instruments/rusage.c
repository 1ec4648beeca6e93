#include "rusage.h"

static gboolean record(void *state, const Sample *sample, GError **error)
{
    Arm *arm = sample->arm;
    const struct rusage *usage = &sample->reply.usage;
    arm_add_value(arm, METRIC_WALL, reply_wall_ns(&sample->reply));
    arm_add_value(arm, METRIC_USER, reply_user_ns(&sample->reply));
    arm_add_value(arm, METRIC_SYSTEM, reply_system_ns(&sample->reply));
    arm_add_value(arm, METRIC_PEAK_RSS, usage->ru_maxrss * 1024LL);
    arm_add_value(arm, METRIC_MINOR_FAULTS, usage->ru_minflt);
    arm_add_value(arm, METRIC_MAJOR_FAULTS, usage->ru_majflt);
    arm_add_value(arm, METRIC_VOLUNTARY_SWITCHES, usage->ru_nvcsw);
    arm_add_value(arm, METRIC_INVOLUNTARY_SWITCHES, usage->ru_nivcsw);
    return TRUE;
}

Instrument instrument_rusage()
{
    return (Instrument){.record = record};
}

gboolean rusage_has_metric(const char *metric)
{
    g_autoptr(Result) result = result_new();
    Sample blank = {.arm = result_add_arm(result, "")};
    record(nullptr, &blank, nullptr);
    return arm_series(blank.arm, metric) != nullptr;
}
