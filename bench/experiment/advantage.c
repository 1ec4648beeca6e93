#include "advantage.h"

#include "../analysis/compare.h"
#include "../analysis/summary.h"

static const Subject *subject_of(const GPtrArray *subjects, const Arm *arm)
{
    FOR_EACH (const Subject, subject, subjects)
        if (subject->arm == arm)
            return subject;
    return nullptr;
}

/* The arm that the verdict speaks for, or nullptr. */
static const Arm *winner_of(const Comparison *comparison)
{
    switch (comparison->verdict) {
    case VERDICT_SLOWER:
    case VERDICT_REGRESSION:
        return comparison->base;
    case VERDICT_FASTER:
    case VERDICT_PASS:
        return comparison->arm;
    default:
        return nullptr;
    }
}

gboolean advantage_check(const Result *result, const GPtrArray *subjects, const Pages *pages,
                         GError **error)
{
    g_autoptr(GPtrArray) comparisons = compare_arms(result, nullptr);
    FOR_EACH (const Comparison, each, comparisons) {
        const Subject *winner = subject_of(subjects, winner_of(each));
        if (!winner || each->by_mean || each->axis != AXIS_COMMAND ||
            !g_str_equal(each->metric, METRIC_WALL))
            continue;
        const char *path = nullptr;
        gint64 advantage_ns = pages_advantage_ns(pages, winner, &path);
        double threshold = each->limit > 0 ? each->limit : 1;
        double lead_ns =
            ABS(each->ratio.value - threshold) * arm_level(each->base, METRIC_WALL).value;
        if (lead_ns < (double)advantage_ns)
            return FAIL(error,
                        "a running process is using %s, which can make '%s' start up to %.2f ms "
                        "sooner, and the verdict hangs on less than that. End that process (fuser "
                        "names it), or measure a copy of the installation",
                        path, winner->arm->name, (double)advantage_ns / 1e6);
    }
    return TRUE;
}
