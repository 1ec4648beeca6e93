#include "sampler.h"

#include "phases.h"

static gint64 to_ns(struct timeval time)
{
    return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

gint64 reply_wall_ns(const LaunchReply *reply)
{
    return reply->end_ns - reply->start_ns;
}

gint64 reply_cpu_ns(const LaunchReply *reply)
{
    return to_ns(reply->usage.ru_utime) + to_ns(reply->usage.ru_stime);
}

static void add_usage(Arm *arm, const LaunchReply *reply)
{
    const struct rusage *usage = &reply->usage;
    arm_add_value(arm, METRIC_WALL, reply_wall_ns(reply));
    arm_add_value(arm, METRIC_USER, to_ns(usage->ru_utime));
    arm_add_value(arm, METRIC_SYSTEM, to_ns(usage->ru_stime));
    arm_add_value(arm, METRIC_PEAK_RSS, usage->ru_maxrss * 1024LL);
    arm_add_value(arm, METRIC_MINOR_FAULTS, usage->ru_minflt);
    arm_add_value(arm, METRIC_MAJOR_FAULTS, usage->ru_majflt);
    arm_add_value(arm, METRIC_VOLUNTARY_SWITCHES, usage->ru_nvcsw);
    arm_add_value(arm, METRIC_INVOLUNTARY_SWITCHES, usage->ru_nivcsw);
}

gboolean sampler_always_takes(const char *metric)
{
    g_autoptr(Result) result = result_new();
    Arm *arm = result_add_arm(result, "");
    add_usage(arm, &(LaunchReply){0});
    return arm_series(arm, metric) != NULL;
}

gboolean sampler_take(Sampler *sampler, const Launch *launch, Arm *arm, LaunchReply *reply,
                      GError **error)
{
    counters_start(sampler->counters, launcher_pid(sampler->launcher));
    gboolean ran = launcher_run(sampler->launcher, launch, sampler->timeout_s, reply, error);
    counters_stop(sampler->counters);
    if (!ran || !arm)
        return ran;
    g_autoptr(GString) report = launcher_report(sampler->launcher);
    gboolean is_driver = arm->linkage != LINKAGE_NONE;
    if (is_driver && !phases_add(arm, report, reply, error))
        return FALSE;
    add_usage(arm, reply);
    counters_add_values(sampler->counters, arm);
    return TRUE;
}
