#include "history.h"

#include "../../../drivers/phase_names.h"
#include "../../result/homes.h"
#include "../why/why.h"
#include "detail.h"
#include "series.h"
#include "trends.h"

/* A result that is the latest of at least one series. */
typedef struct {
    Moment moment;
    char *commit; /* or nullptr */
    guint series_count;
    /* Both are nullptr once they have been dropped to stay within MAX_DETAILS. */
    Result *result;
    Analysis *analysis;
} Latest;

struct History {
    json_t *results, *unreadable;
    Trends *trends;
    GHashTable *by_series; /* of Latest */
    GPtrArray *held;       /* each Latest that has its result, newest first */
    guint dropped;
};

History *history_new()
{
    History *history = g_new(History, 1);
    *history = (History){
        .results = json_array(),
        .unreadable = json_array(),
        .trends = trends_new(),
        .by_series = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
        .held = g_ptr_array_new(),
    };
    return history;
}

static gboolean is_measurement(const Result *result)
{
    return !result->advice && !result->bisection;
}

static void drop_result(Latest *latest)
{
    g_clear_pointer(&latest->analysis, analysis_free);
    g_clear_pointer(&latest->result, result_free);
}

static void release(History *history, Latest *latest)
{
    if (--latest->series_count)
        return;
    if (g_ptr_array_remove(history->held, latest))
        drop_result(latest);
    else
        history->dropped--;
    g_free(latest->commit);
    g_free(latest);
}

void history_free(History *history)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, history->by_series);
    for (gpointer latest; g_hash_table_iter_next(&each, nullptr, &latest);)
        release(history, latest);
    g_hash_table_unref(history->by_series);
    g_ptr_array_unref(history->held);
    trends_free(history->trends);
    json_decref(history->results);
    json_decref(history->unreadable);
    g_free(history);
}

/* Jobs of one commit that differ only in their folders are not of one series. Free it. */
static char *key_to_claim(const History *history, const Latest *latest, const char *key, guint arm)
{
    const char *exact = latest->analysis->series_names[arm];
    const Latest *holder = g_hash_table_lookup(history->by_series, key);
    gboolean is_other_job = holder && holder->analysis && latest->commit &&
                            g_strcmp0(holder->commit, latest->commit) == 0 &&
                            !g_strv_contains((const char **)holder->analysis->series_names, exact);
    /* Advice and a bisection neither outdate a measurement nor are outdated by one. */
    const char *verb = is_measurement(latest->result) ? ""
                       : latest->result->advice       ? "advise "
                                                      : "bisect ";
    return g_strconcat(verb, is_other_job ? exact : key, nullptr);
}

static void claim_series(History *history, Latest *latest, const GStrv keys)
{
    /* A base command may be named after its revision, which must not keep each old result. */
    guint first = latest->result->arms->len > 1 && !result_is_matrix(latest->result);
    for (guint arm = first; keys[arm]; arm++) {
        g_autofree char *key = key_to_claim(history, latest, keys[arm], arm);
        Latest *holder = g_hash_table_lookup(history->by_series, key);
        if (holder && moment_compare(holder->moment, latest->moment) > 0)
            continue;
        if (holder)
            release(history, holder);
        latest->series_count++;
        g_hash_table_insert(history->by_series, g_steal_pointer(&key), latest);
    }
}

static int newest_first(const void *left, const void *right)
{
    return moment_compare((*(Latest *const *)right)->moment, (*(Latest *const *)left)->moment);
}

static void hold_if_latest(History *history, Result *result, Analysis *analysis, const GStrv keys,
                           Moment moment)
{
    Latest *latest = g_new(Latest, 1);
    *latest = (Latest){.moment = moment, .series_count = 1, .result = result, .analysis = analysis};
    latest->commit = g_strdup(texts_get(result->labels, "commit"));
    g_ptr_array_add(history->held, latest);
    claim_series(history, latest, keys);
    release(history, latest);

    g_ptr_array_sort(history->held, newest_first);
    if (history->held->len > MAX_DETAILS) {
        Latest *oldest = g_ptr_array_remove_index(history->held, MAX_DETAILS);
        drop_result(oldest);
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
    g_autoptr(GDateTime) created = text ? g_date_time_new_from_iso8601(text, utc) : nullptr;
    return created ? g_date_time_to_utc(created) : nullptr;
}

void history_add(History *history, const char *path, Result *result)
{
    g_autoptr(GDateTime) created = created_in_utc(result);
    Moment moment = {G_MININT64, json_array_size(history->results)};
    if (created)
        moment.created_us =
            g_date_time_to_unix(created) * G_USEC_PER_SEC + g_date_time_get_microsecond(created);
    g_autofree char *date = created ? g_date_time_format(created, "%F %R UTC") : nullptr;
    json_t *entry = json_object();
    json_object_set_new(entry, "file", base_name(path));
    json_set_text(entry, "created", date);
    json_set_text(entry, "commit", texts_get(result->labels, "commit"));
    json_set_text(entry, "branch", texts_get(result->labels, "branch"));
    json_set_text(entry, "base_commit", texts_get(result->labels, "base_commit"));
    json_array_append_new(history->results, entry);

    Analysis *analysis = analysis_new(result, nullptr);
    if (analysis->why && analysis->why->sides == 2 && analysis->why->answer.ranked->len)
        json_object_set_new(entry, "causes", why_answer_to_json(analysis->why));
    g_auto(GStrv) keys = series_keys(analysis);
    if (is_measurement(result))
        trends_add(history->trends, analysis, keys, moment);
    hold_if_latest(history, result, analysis, keys, moment);
}

void history_add_unreadable(History *history, const char *path, const GError *problem)
{
    const char *cause = problem->message + strlen(path) + strlen(": ");
    /* jansson goes on to quote the file, which may be anything and is not for publishing. */
    g_auto(GStrv) parts = g_strsplit(cause, " near '", 2);
    g_autofree char *publishable = text_without_homes(parts[0]);
    json_t *entry = json_object();
    json_object_set_new(entry, "file", base_name(path));
    json_set_text(entry, "cause", publishable);
    json_array_append_new(history->unreadable, entry);
}

gboolean history_is_empty(const History *history)
{
    return !json_array_size(history->results);
}

json_t *history_to_json(History *history)
{
    json_t *details = json_array();
    FOR_EACH (const Latest, latest, history->held) {
        json_t *detail = detail_of(latest->analysis);
        json_object_set_new(detail, "result", json_integer(latest->moment.index));
        json_array_append_new(details, detail);
    }
    json_t *data = json_object(), *labels = json_object();
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        json_set_text(labels, phase_name(phase), phase_words(phase)->label);
    json_object_set_new(data, "phase_labels", labels);
    json_object_set(data, "results", history->results);
    json_object_set_new(data, "details", details);
    json_set_integer(data, "details_left_out", history->dropped);
    json_object_set_new(data, "trends", trends_to_json(history->trends));
    json_object_set(data, "unreadable", history->unreadable);
    return data;
}
