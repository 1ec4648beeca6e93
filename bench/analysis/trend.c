#include "trend.h"

#include "../common.h"

#include <math.h>

/* That a series without any change gets a mark. */
constexpr double WRONG_MARK = 0.01;
/* The width of a point's interval, which holds however often it was looked at, in its errors. */
constexpr double ERRORS_PER_INTERVAL = 6;
/* Two sizes may be of one change if the smaller is this much of the larger. */
constexpr double SAME_SIZE = 0.8;

static guint hash_of_setting(gconstpointer key)
{
    const Standing *standing = key;
    return g_direct_hash(standing->reference) * 31 + g_direct_hash(standing->host);
}

static gboolean in_same_setting(gconstpointer left, gconstpointer right)
{
    const Standing *one = left, *other = right;
    return one->reference == other->reference && one->host == other->host;
}

/* A GPtrArray of Standing for each host and reference that has two points or more. Unref it. */
static GPtrArray *comparable_groups(const GArray *standings)
{
    g_autoptr(GHashTable) by_setting = g_hash_table_new_full(
        hash_of_setting, in_same_setting, nullptr, (GDestroyNotify)g_ptr_array_unref);
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < standings->len; i++) {
        Standing *standing = &g_array_index(standings, Standing, i);
        if (!standing->reference)
            continue;
        if (!g_hash_table_contains(by_setting, standing))
            g_hash_table_insert(by_setting, standing, g_ptr_array_new());
        GPtrArray *group = g_hash_table_lookup(by_setting, standing);
        g_ptr_array_add(group, standing);
        if (group->len == 2)
            g_ptr_array_add(groups, g_ptr_array_ref(group));
    }
    return groups;
}

/* Several hosts see one change, each between points of its own, and the narrowest range is kept. A
 * host with few points may also see several as one. Returns whether those that are known account
 * for it. */
static gboolean join(GArray *changes, guint earlier, Change change)
{
    double seen = 0;
    Change *alike = nullptr;
    guint overlapping = 0;
    for (guint i = 0; i < earlier; i++) {
        Change *known = &g_array_index(changes, Change, i);
        if (known->size * change.size < 0 || known->before >= change.after ||
            change.before >= known->after)
            continue;
        overlapping++;
        seen += known->size;
        if (!known->is_gradual && !change.is_gradual &&
            fabs(known->size) * SAME_SIZE < fabs(change.size))
            alike = known;
    }
    if (fabs(seen) < fabs(change.size) * SAME_SIZE)
        return FALSE;
    if (alike && overlapping == 1 && change.after - change.before < alike->after - alike->before)
        *alike = change;
    return TRUE;
}

static void add_changes(GArray *changes, const GArray *standings, const GPtrArray *group,
                        double alpha)
{
    g_autofree double *values = g_new(double, group->len), *errors = g_new(double, group->len);
    for (guint i = 0; i < group->len; i++) {
        Estimate ratio = ((const Standing *)group->pdata[i])->ratio;
        values[i] = log(ratio.value);
        errors[i] = log(ratio.high / ratio.low) / ERRORS_PER_INTERVAL;
    }
    g_autoptr(GArray) found = changes_find(values, errors, group->len, alpha);
    const Standing *first = &g_array_index(standings, Standing, 0);
    for (guint i = 0, earlier = changes->len; i < found->len; i++) {
        Change change = g_array_index(found, Change, i);
        change.before = (const Standing *)group->pdata[change.before] - first;
        change.after = (const Standing *)group->pdata[change.after] - first;
        if (!join(changes, earlier, change))
            g_array_append_val(changes, change);
    }
}

static int largest_first(gconstpointer left, gconstpointer right)
{
    return (int)(*(GPtrArray *const *)right)->len - (int)(*(GPtrArray *const *)left)->len;
}

static int in_order(gconstpointer left, gconstpointer right)
{
    return (int)((const Change *)left)->after - (int)((const Change *)right)->after;
}

GArray *trend_changes(const GArray *standings)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(Change));
    g_autoptr(GPtrArray) groups = comparable_groups(standings);
    g_ptr_array_sort(groups, largest_first);
    FOR_EACH (const GPtrArray, group, groups)
        add_changes(changes, standings, group, WRONG_MARK / groups->len);
    g_array_sort(changes, in_order);
    return changes;
}
