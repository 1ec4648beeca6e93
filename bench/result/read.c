/* The one reader of results. Whatever it returns is safe for every report to use. */
#include "facts.h"
#include "hyperfine.h"
#include "result.h"

#include <errno.h>
#include <stdio.h>

/* Removes object[key] and returns it, so that what is left over is the facts. */
static json_t *take(json_t *object, const char *key)
{
    json_t *value = json_incref(json_object_get(object, key));
    json_object_del(object, key);
    return value;
}

static gboolean take_text(json_t *object, const char *key, char **text, GError **error)
{
    g_autoptr(json_t) value = take(object, key);
    *text = g_strdup(json_string_value(value));
    return !value || *text || FAIL(error, "\"%s\" is not text", key);
}

static gboolean read_status(json_t *object, Arm *arm, GError **error)
{
    g_autoptr(json_t) status = take(object, "status");
    for (gsize i = 0; i < G_N_ELEMENTS(arm_status_names); i++) {
        if (g_strcmp0(json_string_value(status), arm_status_names[i]) == 0) {
            arm->status = i;
            return take_text(object, "reason", &arm->reason, error);
        }
    }
    return FAIL(error, "\"status\" is not ok, skipped or failed");
}

static gboolean read_command(json_t *object, Arm *arm, GError **error)
{
    g_autoptr(json_t) command = take(object, "command");
    g_autoptr(json_t) environment = take(object, "environment");
    g_autoptr(json_t) inherits = take(object, "inherits_environment");
    if ((command && !json_is_array(command)) || (environment && !json_is_object(environment)))
        return FAIL(error, "\"command\" is not a list, or \"environment\" not an object");
    arm->inherits_environment = json_is_true(inherits);

    size_t count = 0;
    const char *key;
    json_t *value;
    arm->command = command ? g_new0(char *, json_array_size(command) + 1) : NULL;
    json_array_foreach (command, count, value)
        if (!(arm->command[count] = g_strdup(json_string_value(value))))
            return FAIL(error, "\"command\" holds something that is not text");
    count = 0;
    arm->environment = g_new0(char *, json_object_size(environment) + 1);
    json_object_foreach (environment, key, value) {
        if (!json_is_string(value))
            return FAIL(error, "the variable %s is not text", key);
        arm->environment[count++] = g_strconcat(key, "=", json_string_value(value), NULL);
    }
    return take_text(object, "directory", &arm->directory, error);
}

static gboolean read_series(const char *metric, const json_t *list, Arm *arm, GError **error)
{
    size_t count = json_array_size(list);
    if (!json_is_array(list))
        return FAIL(error, "the samples of %s are not a list", metric);
    if (count > MAX_ROUNDS)
        return FAIL(error, "%s has more than the limit of %d rounds", metric, MAX_ROUNDS);
    json_int_t least = g_str_equal(metric, METRIC_WALL);
    GArray *values = NULL;
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(list, i);
        gint64 value = json_integer_value(item);
        if (!json_is_integer(item) || value < least)
            return FAIL(error, "sample %zu of %s is not a whole number of at least %d", i + 1,
                        metric, (int)least);
        if (values) {
            g_array_append_val(values, value);
        } else {
            arm_add_value(arm, metric, value);
            values = arm_series(arm, metric)->values;
        }
    }
    return TRUE;
}

static gboolean read_samples(json_t *object, Arm *arm, GError **error)
{
    g_autoptr(json_t) samples = take(object, "samples");
    if (samples && !json_is_object(samples))
        return FAIL(error, "\"samples\" is not an object");
    if (json_object_size(samples) > MAX_METRICS)
        return FAIL(error, "it has more than the limit of %d metrics", MAX_METRICS);
    const char *metric;
    json_t *list;
    json_object_foreach (samples, metric, list)
        if (arm->status == ARM_OK && !read_series(metric, list, arm, error))
            return FALSE;
    return !arm->series->len || arm_rounds(arm) || FAIL(error, "it has no " METRIC_WALL);
}

static gboolean read_arm(json_t *object, Result *result, GError **error)
{
    g_autoptr(json_t) name = take(object, "name");
    if (!json_is_string(name))
        return FAIL(error, "it has no name");
    Arm *arm = result_add_arm(result, json_string_value(name));
    if (!take_text(object, "python", &arm->python, error) ||
        !take_text(object, "scenario", &arm->scenario, error) ||
        !take_text(object, "strategy", &arm->strategy, error) || !read_status(object, arm, error) ||
        !read_command(object, arm, error) || !read_samples(object, arm, error))
        return FALSE;
    const Arm *first = result->arms->pdata[0];
    if (!arm->python != !arm->scenario || !arm->python != !arm->strategy ||
        !arm->python != !first->python)
        return FAIL(error, "python, scenario and strategy must be in every arm or in none");
    json_object_update(arm->facts, object);
    return facts_check_arm(arm->facts, error);
}

static gboolean read_root(json_t *root, Result *result, GError **error)
{
    g_autoptr(json_t) format = take(root, "format");
    g_autoptr(json_t) version = take(root, "version");
    g_autoptr(json_t) arms = take(root, "arms");
    if (g_strcmp0(json_string_value(format), "startbench") != 0)
        return FAIL(error, "it is JSON, but not a result of startbench or hyperfine");
    if (json_integer_value(version) > RESULT_VERSION)
        return FAIL(error, "it has format version %lld and this startbench reads up to %d: upgrade",
                    json_integer_value(version), RESULT_VERSION);
    if (json_integer_value(version) < 1)
        return FAIL(error, "its \"version\" is not a positive whole number");
    if (!json_array_size(arms))
        return FAIL(error, "it has no arms");
    if (json_array_size(arms) > MAX_ARMS)
        return FAIL(error, "it has more than the limit of %d arms", MAX_ARMS);
    for (size_t i = 0; i < json_array_size(arms); i++) {
        if (!read_arm(json_array_get(arms, i), result, error)) {
            g_prefix_error(error, "arm %zu: ", i + 1);
            return FALSE;
        }
    }
    json_object_update(result->facts, root);
    return facts_check_result(result->facts, error);
}

Result *result_from_json(json_t *root, GError **error)
{
    g_autoptr(Result) result = result_new();
    return read_root(root, result, error) ? g_steal_pointer(&result) : NULL;
}

/* Reads pipes too, and stops at the limit without first reading all of a larger file. */
static gboolean read_file(const char *path, GString *text, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL(error, "%s", g_strerror(errno));
    gboolean large = fseek(file, MAX_RESULT_BYTES, SEEK_SET) == 0 && fgetc(file) != EOF;
    rewind(file);
    char chunk[1 << 16];
    for (size_t count; !large && (count = fread(chunk, 1, sizeof chunk, file));)
        large = g_string_append_len(text, chunk, (gssize)count)->len > MAX_RESULT_BYTES;
    int problem = ferror(file) ? errno : 0;
    fclose(file);
    if (large)
        return FAIL(error, "it is larger than the limit of %d MB", MAX_RESULT_BYTES >> 20);
    return !problem || FAIL(error, "%s", g_strerror(problem));
}

static gboolean parse(const char *text, gsize length, json_t **root, GError **error)
{
    if (g_str_has_prefix(text, "\xFF\xFE") || g_str_has_prefix(text, "\xFE\xFF"))
        return FAIL(error, "it is UTF-16: save it as UTF-8");
    gsize mark = g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0;
    json_error_t problem;
    *root = json_loadb(text + mark, length - mark, JSON_REJECT_DUPLICATES, &problem);
    if (*root)
        return TRUE;
    if (!length)
        return FAIL(error, "it is empty");
    if ((gsize)problem.position >= length - mark &&
        text[mark + strspn(text + mark, " \t\r\n")] == '{')
        return FAIL(error, "it is truncated: the JSON breaks off at line %d", problem.line);
    return FAIL(error, "it is not JSON: line %d: %s", problem.line, problem.text);
}

Result *result_parse(const char *text, gsize length, GError **error)
{
    g_autoptr(json_t) root = NULL;
    if (!parse(text, length, &root, error) ||
        (hyperfine_recognize(root) && !hyperfine_convert(root, error)))
        return NULL;
    g_autoptr(Result) result = result_from_json(root, error);
    if (!result)
        return NULL;
    FOR_EACH (Arm, arm, result->arms)
        if (arm->status == ARM_OK && !arm_rounds(arm))
            arm_set_aside(arm, ARM_SKIPPED, "it has no samples");
    return g_steal_pointer(&result);
}

Result *result_read(const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Result *result =
        read_file(path, text, error) ? result_parse(text->str, text->len, error) : NULL;
    if (!result)
        g_prefix_error(error, "%s: ", path);
    return result;
}
