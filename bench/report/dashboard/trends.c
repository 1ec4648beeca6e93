#include "trends.h"

#include "../../analysis/across.h"
#include "../../analysis/trend.h"
#include "../sentences.h"
#include "module_sets.h"

#include <math.h>

enum {
    SHORT_COMMIT = 7
};

typedef struct {
    Moment moment;
    Standing standing;
    double median, reference_median;
    ModuleSet *modules;
} Point;

typedef struct {
    json_t *heading;
    GArray *points;
} Trend;

struct Trends {
    GPtrArray *all;
    GHashTable *by_key;
    GStringChunk *names; /* of references and hosts */
    ModuleSets *module_sets;
};

int moment_compare(Moment left, Moment right)
{
    if (left.created_us != right.created_us)
        return left.created_us < right.created_us ? -1 : 1;
    return (left.index > right.index) - (left.index < right.index);
}

static void trend_free(gpointer data)
{
    Trend *trend = data;
    json_decref(trend->heading);
    g_array_unref(trend->points);
    g_free(trend);
}

Trends *trends_new()
{
    Trends *trends = g_new(Trends, 1);
    *trends = (Trends){
        .all = g_ptr_array_new_with_free_func(trend_free),
        .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
        .names = g_string_chunk_new(1024),
        .module_sets = module_sets_new(),
    };
    return trends;
}

void trends_free(Trends *trends)
{
    g_ptr_array_unref(trends->all);
    g_hash_table_unref(trends->by_key);
    g_string_chunk_free(trends->names);
    module_sets_free(trends->module_sets);
    g_free(trends);
}

/* The series, with the mark that the strategy's label has if it is an emulation. */
static char *series_label(const Arm *arm, const char *series)
{
    g_autofree char *strategy = arm->strategy ? strategy_label(arm) : nullptr;
    return g_strconcat(series, strategy ? strategy + strlen(arm->strategy) : "", nullptr);
}

static void append(Trends *trends, const Arm *arm, const char *series, const Comparison *comparison,
                   Point point)
{
    const char *metric = comparison ? comparison->metric : METRIC_WALL;
    const char *by = comparison ? axis_name(comparison->axis) : nullptr;
    g_autofree char *key =
        g_strdup_printf("%s %zu %s%s", by ? by : "", strlen(metric), metric, series);
    Trend *trend = g_hash_table_lookup(trends->by_key, key);
    if (!trend) {
        g_autofree char *label = series_label(arm, series);
        trend = g_new(Trend, 1);
        trend->heading = json_object();
        json_set_text(trend->heading, "series", series);
        json_set_text(trend->heading, "label", label);
        json_set_text(trend->heading, "metric", metric);
        json_set_text(trend->heading, "by", by);
        trend->points = g_array_new(FALSE, FALSE, sizeof(Point));
        g_ptr_array_add(trends->all, trend);
        g_hash_table_insert(trends->by_key, g_steal_pointer(&key), trend);
    }
    g_array_append_val(trend->points, point);
}

/* The base of `check --base` keeps its name while it moves. Were it taken for one reference, the
 * unchanged commit after every improvement would be a regression. */
static char *reference_name(const Result *result, const Arm *base)
{
    g_autofree char *series = arm_stable_name(base), *label = series_label(base, series);
    const char *commit = texts_get(result->labels, "base_commit");
    if (!commit)
        return g_steal_pointer(&label);
    g_autofree char *start = g_utf8_make_valid(commit, (gssize)strnlen(commit, SHORT_COMMIT));
    return g_strconcat(label, " at ", start, nullptr);
}

static Point compared(Trends *trends, Point point, const Analysis *analysis,
                      const Comparison *comparison)
{
    g_autofree char *reference = reference_name(analysis->result, comparison->base);
    point.standing.reference = g_string_chunk_insert_const(trends->names, reference);
    point.standing.ratio = comparison->ratio;
    point.standing.verdict = comparison->verdict;
    point.standing.by_mean = comparison->by_mean;
    point.median = analysis_median(analysis, comparison->arm, comparison->metric).value;
    point.reference_median = analysis_median(analysis, comparison->base, comparison->metric).value;
    return point;
}

/* A GPtrArray of its comparisons for each arm that has any. */
static GHashTable *by_arm(const GPtrArray *comparisons)
{
    GHashTable *lists =
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (Comparison, each, comparisons) {
        if (!g_hash_table_contains(lists, each->arm))
            g_hash_table_insert(lists, (Arm *)each->arm, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(lists, each->arm), each);
    }
    return lists;
}

void trends_add(Trends *trends, const Analysis *analysis, Moment moment)
{
    g_autoptr(GHashTable) lists = by_arm(analysis->comparisons);
    g_autofree char *host = host_name(&analysis->result->host);
    const char *kept_host = host ? g_string_chunk_insert_const(trends->names, host) : nullptr;
    FOR_EACH (const ArmFigures, figures, analysis->arms) {
        const Arm *arm = figures->arm;
        if (arm->status != ARM_OK)
            continue;
        Point point = {
            .moment = moment,
            .standing.host = kept_host,
            .median = analysis_median(analysis, arm, METRIC_WALL).value,
            .modules = module_sets_add(trends->module_sets, arm),
        };
        const GPtrArray *own = g_hash_table_lookup(lists, arm);
        if (!own) {
            append(trends, arm, figures->series_name, nullptr, point);
            continue;
        }
        FOR_EACH (const Comparison, each, own)
            append(trends, arm, figures->series_name, each,
                   compared(trends, point, analysis, each));
    }
}

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* A list, and whole numbers where they do, because points are nearly all of a large page. */
static json_t *point_to_json(const Point *point)
{
    const Estimate *ratio = &point->standing.ratio;
    if (!point->standing.reference)
        return json_pack("[iI]", point->moment.index, (json_int_t)llround(point->median));
    return json_pack("[iIIooo]", point->moment.index, (json_int_t)llround(point->median),
                     (json_int_t)llround(point->reference_median), number(ratio->value),
                     number(ratio->low), number(ratio->high));
}

/* Empty if nothing happened at `point`. `before` is the last set of modules that was recorded. */
static json_t *event_at(const Point *point, const Point *previous, ModuleSet *before)
{
    static const char *const regressions[] = {
        [REGRESSION_GATE] = "gate",
        [REGRESSION_MEAN] = "mean",
        [REGRESSION_STEP] = "step",
    };
    const Standing *now = &point->standing, *then = previous ? &previous->standing : nullptr;
    json_t *event = json_object();
    if (!then || then->reference != now->reference)
        json_set_text(event, "reference", now->reference);
    if (then && hosts_differ(then->host, now->host))
        json_object_set_new(event, "host",
                            json_pack("{ss ss}", "before", then->host, "now", now->host));
    json_set_text(event, "regression", regressions[trend_regression(then, now)]);
    json_object_set_new(event, "added", module_set_difference(point->modules, before));
    json_object_set_new(event, "removed", module_set_difference(before, point->modules));
    return event;
}

static int by_moment(const void *left, const void *right)
{
    return moment_compare(((const Point *)left)->moment, ((const Point *)right)->moment);
}

static json_t *trend_to_json(Trend *trend)
{
    g_array_sort(trend->points, by_moment);
    json_t *points = json_array(), *events = json_array();
    ModuleSet *modules = nullptr;
    for (guint i = 0; i < trend->points->len; i++) {
        const Point *point = &g_array_index(trend->points, Point, i);
        json_array_append_new(points, point_to_json(point));
        g_autoptr(json_t) event = event_at(point, i ? point - 1 : nullptr, modules);
        if (json_object_size(event)) {
            json_object_set_new(event, "point", json_integer(i));
            json_array_append(events, event);
        }
        modules = point->modules ? point->modules : modules;
    }
    json_t *object = json_copy(trend->heading);
    json_object_update_new(object, json_pack("{so so}", "points", points, "events", events));
    return object;
}

json_t *trends_to_json(Trends *trends)
{
    json_t *list = json_array();
    FOR_EACH (Trend, trend, trends->all) {
        const Standing *first = &g_array_index(trend->points, Point, 0).standing;
        if (trend->points->len > 1 || trend_regression(nullptr, first) != REGRESSION_NONE)
            json_array_append_new(list, trend_to_json(trend));
    }
    return list;
}
