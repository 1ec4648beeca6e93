/* Memory is left out: hyperfine 1.20 reports a running maximum over all earlier commands. */
#include "hyperfine.h"

#include "result.h"

#include <math.h>

gboolean hyperfine_recognize(const json_t *root)
{
    const json_t *first = json_array_get(json_object_get(root, "results"), 0);
    return !json_object_get(root, "format") &&
           (json_object_get(first, "times") || json_object_get(first, "measurements"));
}

static gboolean add_time(json_t *times_ns, const json_t *run, GError **error)
{
    const json_t *clock = json_object_get(run, "time_wall_clock");
    const char *unit = json_text_at(clock, "unit");
    if (unit && !g_str_equal(unit, "second"))
        return FAIL(error, "hyperfine's unit \"%s\" is not one that startbench knows", unit);
    const json_t *seconds = clock ? json_object_get(clock, "value") : run;
    double ns = json_number_value(seconds) * 1e9;
    if (!json_is_number(seconds) || ns < 0 || ns > 1e18)
        return FAIL(error, "one of hyperfine's times is not a number of seconds");
    json_array_append_new(times_ns, json_integer(llround(ns)));
    return TRUE;
}

static gboolean is_failure(const json_t *code)
{
    return code && !(json_is_integer(code) && json_integer_value(code) == 0);
}

static const char *find_flaw(const json_t *entry, const json_t *runs, const json_t *times_ns)
{
    for (size_t i = 0; i < json_array_size(runs); i++) {
        if (is_failure(json_array_get(json_object_get(entry, "exit_codes"), i)) ||
            is_failure(json_object_get(json_array_get(runs, i), "exit_code")))
            return "a run exited with a non-zero status or was killed";
        if (json_integer_value(json_array_get(times_ns, i)) == 0)
            return "hyperfine subtracted its shell's time and left zero: run it with -N";
    }
    return nullptr;
}

static gboolean add_arm(json_t *arms, const json_t *entry, GError **error)
{
    const json_t *runs = json_object_get(entry, "times");
    runs = runs ? runs : json_object_get(entry, "measurements");
    g_autoptr(json_t) times_ns = json_array();
    for (size_t i = 0; i < json_array_size(runs); i++)
        if (!add_time(times_ns, json_array_get(runs, i), error))
            return FALSE;
    const char *name = json_text_at(entry, "name");
    const char *flaw = find_flaw(entry, runs, times_ns);
    json_t *arm = json_object();
    json_set_text(arm, "name", name ? name : json_text_at(entry, "command"));
    json_set_text(arm, "status", arm_status_names[flaw ? ARM_FAILED : ARM_OK]);
    json_set_text(arm, "reason", flaw);
    json_object_set_new(arm, "samples", json_pack("{sO}", METRIC_WALL, times_ns));
    json_array_append_new(arms, arm);
    return TRUE;
}

gboolean hyperfine_convert(json_t *root, GError **error)
{
    json_int_t schema = json_integer_value(json_object_get(root, "schema_version"));
    if (schema > 2)
        return FAIL(error, "it has hyperfine's schema %lld, and startbench reads up to 2", schema);
    g_autoptr(json_t) arms = json_array();
    const json_t *entries = json_object_get(root, "results");
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!add_arm(arms, json_array_get(entries, i), error))
            return FALSE;
    json_object_clear(root);
    json_set_text(root, "format", "startbench");
    json_set_integer(root, "version", RESULT_VERSION);
    json_set_text(root, "verb", "hyperfine");
    json_set_boolean(root, "paired", FALSE);
    json_object_set(root, "arms", arms);
    return TRUE;
}
