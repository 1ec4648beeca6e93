#include "points.h"

#include "../../analysis/across.h"

#include <math.h>

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* A list, and whole numbers where they do, because points are nearly all of a large page. */
static json_t *point_to_json(const Point *point)
{
    const Estimate *ratio = &point->standing.ratio;
    if (point->failure)
        return json_pack("[i]", point->moment.index);
    if (!point->standing.reference)
        return json_pack("[iI]", point->moment.index, (json_int_t)llround(point->median));
    return json_pack("[iIIooo]", point->moment.index, (json_int_t)llround(point->median),
                     (json_int_t)llround(point->reference_median), number(ratio->value),
                     number(ratio->low), number(ratio->high));
}

static void set_change(json_t *event, const Change *change)
{
    json_t *object = json_object();
    json_set_real(object, "ratio", exp(change->size));
    json_set_integer(object, "since", (gint64)change->before);
    json_set_boolean(object, "gradual", change->is_gradual);
    json_object_set_new(event, "change", object);
    if (change->size > 0)
        json_set_text(event, "regression", change->is_gradual ? "creep" : "step");
}

/* `previous` is the last point that was measured, and `modules` the last set that was recorded. */
static void set_facts(json_t *event, const Point *point, const Point *previous, ModuleSet *modules)
{
    const Standing *now = &point->standing, *then = previous ? &previous->standing : nullptr;
    if (!then || then->reference != now->reference)
        json_set_text(event, "reference", now->reference);
    if (then && hosts_differ(then->host, now->host))
        json_object_set_new(event, "host",
                            json_pack("{ss ss}", "before", then->host, "now", now->host));
    if (now->verdict == VERDICT_REGRESSION)
        json_set_text(event, "regression", now->by_mean ? "mean" : "gate");
    json_object_set_new(event, "added", module_set_difference(point->modules, modules));
    json_object_set_new(event, "removed", module_set_difference(modules, point->modules));
}

static GArray *changes_among(const GArray *points)
{
    g_autoptr(GArray) standings = g_array_sized_new(FALSE, FALSE, sizeof(Standing), points->len);
    for (guint i = 0; i < points->len; i++)
        g_array_append_val(standings, g_array_index(points, Point, i).standing);
    return trend_changes(standings);
}

void points_to_json(const GArray *points, json_t *trend)
{
    g_autoptr(GArray) changes = changes_among(points);
    json_t *figures = json_array(), *events = json_array();
    const Point *previous = nullptr;
    ModuleSet *modules = nullptr;
    for (guint i = 0, next = 0; i < points->len; i++) {
        const Point *point = &g_array_index(points, Point, i);
        json_array_append_new(figures, point_to_json(point));
        g_autoptr(json_t) event = json_object();
        for (; next < changes->len && g_array_index(changes, Change, next).after == i; next++)
            set_change(event, &g_array_index(changes, Change, next));
        json_set_text(event, "failed", point->failure);
        if (!point->failure) {
            set_facts(event, point, previous, modules);
            previous = point;
            modules = point->modules ? point->modules : modules;
        }
        if (json_object_size(event)) {
            json_set_integer(event, "point", i);
            json_array_append(events, event);
        }
    }
    json_object_update_new(trend, json_pack("{so so}", "points", figures, "events", events));
}
