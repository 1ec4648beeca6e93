#include "trends.h"

#include "../../analysis/across.h"
#include "../../paths.h"
#include "../sentences.h"
#include "points.h"
#include "series.h"

enum {
    SHORT_COMMIT = 7
};

typedef struct {
    const char *key, *metric, *by;
    GArray *points;
} Trend;

struct Trends {
    GPtrArray *all;
    GHashTable *by_key;
    GHashTable *failures; /* a GArray of Point for each series's key */
    GStringChunk *names;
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
    g_array_unref(((Trend *)data)->points);
    g_free(data);
}

Trends *trends_new()
{
    Trends *trends = g_new(Trends, 1);
    *trends = (Trends){
        .all = g_ptr_array_new_with_free_func(trend_free),
        .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
        .failures =
            g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)g_array_unref),
        .names = g_string_chunk_new(1024),
        .module_sets = module_sets_new(),
    };
    return trends;
}

void trends_free(Trends *trends)
{
    g_ptr_array_unref(trends->all);
    g_hash_table_unref(trends->by_key);
    g_hash_table_unref(trends->failures);
    g_string_chunk_free(trends->names);
    module_sets_free(trends->module_sets);
    g_free(trends);
}

static const char *keep(Trends *trends, const char *text)
{
    return text ? g_string_chunk_insert_const(trends->names, text) : nullptr;
}

static GArray *points_new()
{
    return g_array_new(FALSE, FALSE, sizeof(Point));
}

/* The series, with the mark that the strategy's label has if it is an emulation. */
static char *series_label(const Result *result, const Arm *arm, const char *series)
{
    g_autofree char *strategy = arm->strategy ? strategy_label(arm) : nullptr;
    return g_strconcat(series, strategy ? strategy + strlen(arm->strategy) : "",
                       result->cold ? " (cold)" : "", nullptr);
}

static void append(Trends *trends, const char *series_key, const Comparison *comparison,
                   Point point)
{
    const char *metric = comparison ? comparison->metric : METRIC_WALL;
    const char *by = comparison ? axis_name(comparison->axis) : nullptr;
    g_autofree char *key =
        g_strdup_printf("%s %zu %s%s", by ? by : "", strlen(metric), metric, series_key);
    Trend *trend = g_hash_table_lookup(trends->by_key, key);
    if (!trend) {
        trend = g_new(Trend, 1);
        *trend = (Trend){keep(trends, series_key), keep(trends, metric), by, points_new()};
        g_ptr_array_add(trends->all, trend);
        g_hash_table_insert(trends->by_key, g_steal_pointer(&key), trend);
    }
    g_array_append_val(trend->points, point);
}

static void append_failure(Trends *trends, const char *series_key, const Arm *arm, Point point)
{
    point.failure = keep(trends, arm->reason ? arm->reason : "no reason was recorded");
    if (!g_hash_table_contains(trends->failures, series_key))
        g_hash_table_insert(trends->failures, (char *)keep(trends, series_key), points_new());
    g_array_append_val(g_hash_table_lookup(trends->failures, series_key), point);
}

/* The base of `check --base` keeps its name while it moves. Were it taken for one reference, the
 * unchanged commit after every improvement would be a regression. */
static char *reference_name(const Result *result, const Arm *base)
{
    g_autofree char *exact = arm_stable_name(base), *series = without_folders(exact);
    g_autofree char *label = series_label(result, base, series);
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
    point.standing.reference = keep(trends, reference);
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

static Point point_of(Trends *trends, const Analysis *analysis, const ArmFigures *figures,
                      Moment moment)
{
    const Arm *arm = figures->arm;
    g_autofree char *host = host_name(&analysis->result->host);
    g_autofree char *label = series_label(analysis->result, arm, figures->series_name);
    return (Point){
        .moment = moment,
        .series = keep(trends, figures->series_name),
        .label = keep(trends, label),
        .commit = keep(trends, texts_get(analysis->result->labels, "commit")),
        .is_command = !arm->strategy && arm->command && arm->command[0] &&
                      strstr(arm->name, path_name(arm->command[0])),
        .standing.host = keep(trends, host),
        .median = analysis_median(analysis, arm, METRIC_WALL).value,
        .modules = module_sets_add(trends->module_sets, arm),
    };
}

void trends_add(Trends *trends, const Analysis *analysis, const GStrv keys, Moment moment)
{
    g_autoptr(GHashTable) lists = by_arm(analysis->comparisons);
    FOR_EACH (const ArmFigures, figures, analysis->arms) {
        const Arm *arm = figures->arm;
        const char *key = keys[figures->index];
        const GPtrArray *own = g_hash_table_lookup(lists, arm);
        Point point = point_of(trends, analysis, figures, moment);
        /* A command is skipped only if its rival fails; a strategy also where it cannot apply. */
        if (arm->status == ARM_FAILED || (arm->status == ARM_SKIPPED && !arm->strategy))
            append_failure(trends, key, arm, point);
        else if (arm->status == ARM_OK && !own)
            append(trends, key, nullptr, point);
        for (guint i = 0; own && i < own->len; i++)
            append(trends, key, own->pdata[i], compared(trends, point, analysis, own->pdata[i]));
    }
}

static int by_moment(const void *left, const void *right)
{
    return moment_compare(((const Point *)left)->moment, ((const Point *)right)->moment);
}

/* Commands that differ only in their folders are one, unless one commit has measured both. */
static gboolean are_different_commands(const GArray *points)
{
    g_autoptr(GHashTable) by_commit = g_hash_table_new(nullptr, nullptr);
    for (guint i = 0; i < points->len; i++) {
        const Point *point = &g_array_index(points, Point, i);
        const char *other = g_hash_table_lookup(by_commit, point->commit);
        if (point->commit && other && other != point->series)
            return TRUE;
        g_hash_table_insert(by_commit, (char *)point->commit, (char *)point->series);
    }
    return FALSE;
}

/* A GArray of Point for each series. Unref it. */
static GPtrArray *split_by_series(const GArray *points)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_series = g_hash_table_new(nullptr, nullptr);
    for (guint i = 0; i < points->len; i++) {
        const Point *point = &g_array_index(points, Point, i);
        if (!g_hash_table_contains(by_series, point->series)) {
            g_ptr_array_add(parts, points_new());
            g_hash_table_insert(by_series, (char *)point->series, parts->pdata[parts->len - 1]);
        }
        g_array_append_vals(g_hash_table_lookup(by_series, point->series), point, 1);
    }
    return parts;
}

static void add_trend(json_t *list, const Trend *trend, const GArray *points)
{
    const Point *first = &g_array_index(points, Point, 0), *last = first + points->len - 1;
    if (points->len == 1 && first->standing.verdict != VERDICT_REGRESSION)
        return;
    g_autofree char *general = without_folders(last->label);
    json_t *object = json_object();
    json_set_text(object, "series", last->series);
    json_set_text(object, "label", first->series == last->series ? last->label : general);
    json_set_text(object, "metric", trend->metric);
    json_set_text(object, "by", trend->by);
    json_set_text(object, "command", last->is_command ? last->series : nullptr);
    points_to_json(points, object);
    json_array_append_new(list, object);
}

json_t *trends_to_json(Trends *trends)
{
    json_t *list = json_array();
    FOR_EACH (Trend, trend, trends->all) {
        const GArray *failures = g_hash_table_lookup(trends->failures, trend->key);
        if (failures)
            g_array_append_vals(trend->points, failures->data, failures->len);
        g_array_sort(trend->points, by_moment);
        if (!are_different_commands(trend->points)) {
            add_trend(list, trend, trend->points);
            continue;
        }
        g_autoptr(GPtrArray) parts = split_by_series(trend->points);
        FOR_EACH (const GArray, points, parts)
            add_trend(list, trend, points);
    }
    return list;
}
