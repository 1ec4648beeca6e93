/* A damaged result is refused with a message, or else every report can use it. */
#include "../../bench/analysis/why.h"
#include "../../bench/report/dashboard/history.h"
#include "../../bench/report/export/export.h"
#include "../../bench/report/summary.h"
#include "../../bench/report/terminal.h"
#include "fuzz.h"

static const char *const samples[] = {
    "tests/stored/v1-run.json",    "tests/stored/v1-check.json",  "tests/stored/v1-why.json",
    "tests/stored/advice-v1.json", "tests/stored/bisect-v1.json", "tests/stored/suite-v1.json",
};

static const char hyperfine[] =
    "{\"results\": [{\"command\": \"a\", \"times\": [0.01, 0.02], \"exit_codes\": [0, 0]},"
    "{\"name\": \"b\", \"measurements\": [{\"exit_code\": 0, "
    "\"time_wall_clock\": {\"value\": 0.03, \"unit\": \"second\"}}]}], \"schema_version\": 2}";

static char *read_sample(gsize index)
{
    char *text = nullptr;
    if (index == G_N_ELEMENTS(samples))
        return g_strdup(hyperfine);
    g_assert_true(g_file_get_contents(samples[index], &text, nullptr, nullptr));
    return text;
}

static void render(const Result *result)
{
    static const char *const axes[] = {nullptr, "python", "strategy"};
    static const char *const metrics[] = {nullptr, nullptr, nullptr, METRIC_MAJOR_FAULTS};
    View view = {
        .selection = {.metric = FUZZ_PICK(metrics), .by = FUZZ_PICK(axes)},
        .phases = TRUE,
        .all = g_random_boolean(),
    };
    g_autoptr(GString) out = g_string_new(nullptr);
    g_autoptr(Analysis) analysis = analysis_new(result, &view.selection);
    g_autoptr(Across) across = across_new(analysis, analysis);
    terminal_render(analysis, &view, out);
    terminal_render_across(across, "itself", &view, out);
    g_assert_true(g_utf8_validate(out->str, (gssize)out->len, nullptr));
    g_assert_null(strchr(out->str, '\033'));
}

/* jansson answers a bad value by leaving out all that holds it, so the test is for absences. */
static void summarize(const Analysis *analysis)
{
    g_autoptr(json_t) summary = summary_of(analysis);
    g_assert_cmpuint(json_array_size(json_object_get(summary, "arms")), ==,
                     analysis->result->arms->len);
    g_assert_cmpuint(json_array_size(json_object_get(summary, "comparisons")), ==,
                     analysis->comparisons->len);
    g_assert_true(!analysis->why == !json_object_get(summary, "why"));
}

static void export_all(const Analysis *analysis)
{
    g_autofree char *known = export_format_names();
    g_auto(GStrv) names = g_strsplit(known, " ", -1);
    for (char **name = names; *name; name++) {
        g_autoptr(GString) out = g_string_new(nullptr);
        g_autoptr(GError) error = nullptr;
        gboolean written = export_result(export_find_format(*name, nullptr), analysis, out, &error);
        g_assert_true(written == !error);
        g_assert_true(g_utf8_validate(out->str, (gssize)out->len, nullptr));
    }
}

/* Takes `result`, and follows it with what the writer makes of it. */
static void add_to_dashboard(Result *result)
{
    g_autofree char *text = result_to_text(result);
    Result *again = result_parse(text, strlen(text), nullptr);
    g_assert_nonnull(again);
    g_autoptr(History) history = history_new();
    history_add(history, "first.json", result);
    history_add(history, "second.json", again);
    g_autoptr(json_t) data = history_to_json(history);
    g_assert_cmpuint(json_array_size(json_object_get(data, "results")), ==, 2);
    g_assert_nonnull(json_object_get(json_array_get(json_object_get(data, "details"), 0), "facts"));
}

static gboolean opens(const char *text, gsize length)
{
    g_autoptr(GError) error = nullptr;
    Result *result = result_parse(text, length, &error);
    g_assert_true(!result != !error);
    if (!result)
        return FALSE;
    render(result);
    Analysis *analysis = analysis_new(result, nullptr);
    summarize(analysis);
    export_all(analysis);
    analysis_free(analysis);
    add_to_dashboard(result);
    return TRUE;
}

static json_t *odd_value()
{
    static const char *const values[] = {"null",
                                         "true",
                                         "false",
                                         "0",
                                         "1",
                                         "-1",
                                         "9223372036854775807",
                                         "-9223372036854775808",
                                         "1e308",
                                         "1.5",
                                         "[]",
                                         "{}",
                                         "[0]",
                                         "[1]",
                                         "[[]]",
                                         "[9223372036854775807, 1]",
                                         "{\"wall_ns\": 1}",
                                         "{\"major_faults\": 1e308}",
                                         "{\"steps\": {}}",
                                         "\"\"",
                                         "\"failed\"",
                                         "\"skipped\"",
                                         "\"site\"",
                                         "\"9999-12-31T23:59:59-23:00\"",
                                         "\"\\u001b[1m%s%n\\n\\u65e5\\u672c\\u8a9e`|\""};
    return json_loads(FUZZ_PICK(values), JSON_DECODE_ANY, nullptr);
}

static const char *odd_key()
{
    static const char *const keys[] = {"",          "gates",           "paired",  "counters",
                                       "cold",      "labels",          "profile", "parent",
                                       "reason",    "python",          "wall_ns", "phase_",
                                       "phase__ns", "phase_\u65e5_ns", "\033",    METRIC_SIMULATED};
    return FUZZ_PICK(keys);
}

static const char *some_key(json_t *object)
{
    void *at = json_object_iter(object);
    for (gsize left = fuzz_below(json_object_size(object)); left > 0; left--)
        at = json_object_iter_next(object, at);
    return json_object_iter_key(at);
}

/* A value at some depth. Half of the walks enter the arms, where most of the reading is done. */
static json_t *some_node(json_t *root, gboolean container)
{
    json_t *node = root, *arms = json_object_get(root, "arms");
    if (json_is_array(arms) && g_random_boolean())
        node = arms;
    for (gsize depth = fuzz_below(8); depth > 0; depth--) {
        json_t *profile = g_random_boolean() ? json_object_get(node, "profile") : nullptr;
        json_t *child = json_is_array(node)
                            ? json_array_get(node, fuzz_below(json_array_size(node)))
                        : profile ? profile
                                  : json_object_get(node, some_key(node));
        if (json_is_array(child) || json_is_object(child) || (child && !container))
            node = child;
    }
    return node;
}

static void mutate(json_t *root)
{
    json_t *node = some_node(root, TRUE);
    json_t *value = fuzz_below(3) ? odd_value() : json_deep_copy(some_node(root, FALSE));
    gsize kind = fuzz_below(4), index = fuzz_below(json_array_size(node));
    g_autofree char *key = g_strdup(kind == 0 ? odd_key() : some_key(node));
    if (kind == 1) {
        json_decref(value);
        json_array_remove(node, index);
        json_object_del(node, key ? key : "");
    } else if (json_is_object(node)) {
        json_object_set_new(node, key, value);
    } else if (kind == 0) {
        json_decref(value);
        json_array_append_new(node, json_deep_copy(json_array_get(node, index)));
    } else {
        json_array_set_new(node, index, value);
    }
}

static GString *with_damaged_bytes(const char *text)
{
    return fuzz_damaged(text, strlen(text));
}

static GString *with_damaged_structure(const char *text)
{
    g_autoptr(json_t) root = json_loads(text, 0, nullptr);
    for (gsize left = 1 + fuzz_below(5); left > 0; left--)
        mutate(root);
    g_autofree char *dumped = json_dumps(root, JSON_COMPACT);
    return g_string_new(dumped);
}

static void fuzz(GString *(*damaged)(const char *text))
{
    fuzz_begin();
    int opened = 0, tried = 0;
    for (gsize i = 0; i <= G_N_ELEMENTS(samples); i++) {
        g_autofree char *text = read_sample(i);
        g_assert_true(opens(text, strlen(text)));
        /* About the same time for each sample, whatever its size. */
        for (int left = fuzz_count(2000000 / (int)(strlen(text) + 8000)); left > 0; left--) {
            g_autoptr(GString) copy = damaged(text);
            opened += opens(copy->str, copy->len);
            tried++;
        }
    }
    g_test_message("%d of %d opened", opened, tried);
    /* Mutations that were all refused would test no report. */
    g_assert_cmpint(opened, >, tried / 20);
    g_assert_cmpint(opened, <, tried);
}

static void damaged_bytes()
{
    fuzz(with_damaged_bytes);
}

static void damaged_structure()
{
    fuzz(with_damaged_structure);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/bytes", damaged_bytes);
    g_test_add_func("/structure", damaged_structure);
    return g_test_run();
}
