#include "history.h"

#include "detail.h"
#include "trends.h"

/* A result that is the latest of at least one series. */
typedef struct {
    Moment moment;
    guint series_count;
    Result *result; /* NULL once it has been dropped to stay within MAX_DETAILS */
} Latest;

struct History {
    json_t *results, *unreadable;
    Trends *trends;
    GHashTable *by_series; /* of Latest */
    GPtrArray *held;       /* each Latest that has its result, newest first */
    guint dropped;
};

History *history_new(void)
{
    History *history = g_new(History, 1);
    *history =
        (History){json_array(), json_array(), trends_new(),
                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), g_ptr_array_new()};
    return history;
}

static void release(History *history, Latest *latest)
{
    if (--latest->series_count)
        return;
    if (g_ptr_array_remove(history->held, latest))
        result_free(latest->result);
    else
        history->dropped--;
    g_free(latest);
}

void history_free(History *history)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, history->by_series);
    for (gpointer latest; g_hash_table_iter_next(&each, NULL, &latest);)
        release(history, latest);
    g_hash_table_unref(history->by_series);
    g_ptr_array_unref(history->held);
    trends_free(history->trends);
    json_decref(history->results);
    json_decref(history->unreadable);
    g_free(history);
}

static void claim_series(History *history, Latest *latest)
{
    const GPtrArray *arms = latest->result->arms;
    g_auto(GStrv) names = result_series_names(latest->result);
    /* A base command may be named after its revision, which must not keep each old result. */
    gboolean has_base = arms->len > 1 && !((const Arm *)arms->pdata[0])->python;
    for (char **name = names + has_base; *name; name++) {
        Latest *holder = g_hash_table_lookup(history->by_series, *name);
        if (holder && moment_compare(holder->moment, latest->moment) > 0)
            continue;
        if (holder)
            release(history, holder);
        latest->series_count++;
        g_hash_table_insert(history->by_series, g_strdup(*name), latest);
    }
}

static int newest_first(const void *left, const void *right)
{
    return moment_compare((*(Latest *const *)right)->moment, (*(Latest *const *)left)->moment);
}

static void hold_if_latest(History *history, Result *result, Moment moment)
{
    Latest *latest = g_new(Latest, 1);
    *latest = (Latest){moment, .series_count = 1, .result = result};
    g_ptr_array_add(history->held, latest);
    claim_series(history, latest);
    release(history, latest);

    g_ptr_array_sort(history->held, newest_first);
    if (history->held->len > MAX_DETAILS) {
        Latest *oldest = g_ptr_array_remove_index(history->held, MAX_DETAILS);
        g_clear_pointer(&oldest->result, result_free);
        history->dropped++;
    }
}

static json_t *base_name(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return json_text(name);
}

static GDateTime *created_in_utc(const Result *result)
{
    const char *text = result->created;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) created = text ? g_date_time_new_from_iso8601(text, utc) : NULL;
    return created ? g_date_time_to_utc(created) : NULL;
}

void history_add(History *history, const char *path, Result *result)
{
    g_autoptr(GDateTime) created = created_in_utc(result);
    Moment moment = {G_MININT64, json_array_size(history->results)};
    if (created)
        moment.created_us =
            g_date_time_to_unix(created) * G_USEC_PER_SEC + g_date_time_get_microsecond(created);
    g_autofree char *date = created ? g_date_time_format(created, "%F %R UTC") : NULL;
    const NamedList *labels = result->labels;
    json_array_append_new(history->results,
                          json_pack("{so ss* ss* ss*}", "file", base_name(path), "created", date,
                                    "commit", texts_get(labels, "commit"), "branch",
                                    texts_get(labels, "branch")));
    trends_add(history->trends, result, moment);
    hold_if_latest(history, result, moment);
}

void history_add_unreadable(History *history, const char *path, const GError *problem)
{
    const char *cause = problem->message + strlen(path) + strlen(": ");
    /* jansson goes on to quote the file, which may be anything and is not for publishing. */
    g_auto(GStrv) parts = g_strsplit(cause, " near '", 2);
    json_array_append_new(history->unreadable, json_pack("{so so}", "file", base_name(path),
                                                         "cause", json_text(parts[0])));
}

gboolean history_is_empty(const History *history)
{
    return !json_array_size(history->results);
}

json_t *history_to_json(History *history)
{
    json_t *details = json_array();
    FOR_EACH (const Latest, latest, history->held) {
        json_t *detail = detail_of(latest->result);
        json_object_set_new(detail, "result", json_integer(latest->moment.index));
        json_array_append_new(details, detail);
    }
    return json_pack("{sO so si so sO}", "results", history->results, "details", details,
                     "details_left_out", history->dropped, "trends",
                     trends_to_json(history->trends), "unreadable", history->unreadable);
}
