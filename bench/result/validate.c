#include "validate.h"

#include "result.h"

typedef gboolean (*Test)(json_t *value);

/* A key that may be missing, and what its value must be if it is not. */
typedef struct {
    const char *key;
    Test test;
    const char *expected;
} Rule;

static gboolean is_object_of(json_t *object, Test test)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value)
        if (!test(value))
            return FALSE;
    return json_is_object(object);
}

static gboolean is_missing_or(json_t *object, const char *key, Test test)
{
    json_t *value = json_object_get(object, key);
    return !value || test(value);
}

static gboolean is_flag(json_t *value)
{
    return json_is_boolean(value);
}

static gboolean is_exit_status(json_t *value)
{
    json_int_t status = json_integer_value(value);
    return json_is_integer(value) && status >= 0 && status <= 255;
}

static gboolean is_count_of_arms(json_t *value)
{
    json_int_t count = json_integer_value(value);
    return json_is_integer(value) && count >= 0 && count <= MAX_ARMS;
}

static gboolean is_text(json_t *value)
{
    return json_is_string(value);
}

static gboolean is_texts(json_t *value)
{
    return is_object_of(value, is_text);
}

static gboolean is_limit(json_t *value)
{
    return json_number_value(value) > 0;
}

static gboolean is_limits(json_t *value)
{
    return is_object_of(value, is_limit);
}

static gboolean is_times(json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!json_is_integer(json_array_get(value, i)))
            return FALSE;
    return json_is_array(value) && json_array_size(value) <= MAX_ROUNDS;
}

static gboolean is_positive_times(json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (json_integer_value(json_array_get(value, i)) < 1)
            return FALSE;
    return is_times(value);
}

static gboolean is_parts(json_t *value)
{
    return is_object_of(value, is_times);
}

static gboolean is_module(json_t *value)
{
    return is_parts(json_object_get(value, "steps"));
}

static gboolean is_modules(json_t *value)
{
    return is_object_of(value, is_module);
}

static gboolean is_sites(json_t *value)
{
    size_t i;
    json_t *site;
    json_array_foreach (value, i, site) {
        gboolean has_owner = !json_text_at(site, "module") != !json_text_at(site, "phase");
        if (!has_owner || !is_times(json_object_get(site, "ns")))
            return FALSE;
    }
    return json_is_array(value);
}

static gboolean is_functions(json_t *value)
{
    return is_times(json_object_get(value, "wall_ns")) &&
           is_parts(json_object_get(value, "groups"));
}

static gboolean is_profile(json_t *value)
{
    return json_is_object(value) && is_missing_or(value, "plain_ns", is_times) &&
           is_missing_or(value, "probed_ns", is_times) &&
           is_missing_or(value, "outside_modules_ns", is_times) &&
           is_missing_or(value, "phases", is_parts) &&
           is_missing_or(value, "modules", is_modules) && is_missing_or(value, "sites", is_sites) &&
           is_missing_or(value, "versions", is_texts) &&
           is_missing_or(value, "functions", is_functions);
}

static gboolean is_side(json_t *value)
{
    json_t *times = json_object_get(value, METRIC_WALL);
    return is_positive_times(times) && json_array_size(times) &&
           is_missing_or(value, "shared_ns", is_positive_times);
}

static gboolean is_advice(json_t *value)
{
    static const char *const texts[] = {"kind", "where", "what", "command", "standing"};
    size_t index;
    json_t *each;
    json_array_foreach (value, index, each) {
        for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
            if (!json_text_at(each, texts[i]))
                return FALSE;
        json_t *before = json_object_get(each, "before"), *after = json_object_get(each, "after");
        if ((before || after) && !(is_side(before) && is_side(after)))
            return FALSE;
    }
    return json_is_array(value) && json_array_size(value) <= MAX_ARMS;
}

static gboolean is_forbidden(json_t *value)
{
    size_t i, k;
    json_t *each, *link;
    json_array_foreach (value, i, each) {
        json_t *chain = json_object_get(each, "chain");
        if (!json_text_at(each, "name") || !json_is_array(chain))
            return FALSE;
        json_array_foreach (chain, k, link)
            if (!json_text_at(link, "module"))
                return FALSE;
    }
    return json_is_array(value);
}

static gboolean check(const json_t *object, const Rule *rules, GError **error)
{
    for (const Rule *rule = rules; rule->key; rule++)
        if (!is_missing_or((json_t *)object, rule->key, rule->test))
            return FAIL(error, "\"%s\" is not %s", rule->key, rule->expected);
    return TRUE;
}

gboolean validate_result(const json_t *root, GError **error)
{
    static const Rule rules[] = {
        {"paired", is_flag, "true or false"},
        {"complete", is_flag, "true or false"},
        {"one_sided", is_flag, "true or false"},
        {"cold", is_flag, "true or false"},
        {"input", is_flag, "true or false"},
        {"tty", is_flag, "true or false"},
        {"expected_exit", is_exit_status, "a whole number from 0 to 255"},
        {"gated_commands", is_count_of_arms, "a count of commands"},
        {"base_strategy", is_text, "text"},
        {"gates", is_limits, "an object of positive ratios, such as 1.02"},
        {"advice", is_advice, "a list of advice, each with its texts and any samples"},
        {"unavailable", is_texts, "an object of texts"},
        {nullptr},
    };
    /* Reports do work for each of these in each arm. */
    static const char *const by_metric[] = {"gates", "counters", "unavailable"};
    for (gsize i = 0; i < G_N_ELEMENTS(by_metric); i++)
        if (json_object_size(json_object_get(root, by_metric[i])) > MAX_METRICS)
            return FAIL(error, "\"%s\" has more than the limit of %d metrics", by_metric[i],
                        MAX_METRICS);
    return check(root, rules, error);
}

gboolean validate_arm(const json_t *arm, GError **error)
{
    static const Rule rules[] = {
        {"patched", is_flag, "true or false"},
        {"new", is_flag, "true or false"},
        {"group", is_count_of_arms, "the position of a command"},
        {"forbidden", is_forbidden, "a list of names, each with its chain of modules"},
        {"emulation", is_flag, "true or false"},
        {"modules", is_texts, "an object of texts"},
        {"shared_ns", is_positive_times, "a list of whole nanoseconds, each at least 1"},
        {"profile", is_profile, "made of lists of whole nanoseconds, one for each round"},
        {nullptr},
    };
    return check(arm, rules, error);
}
