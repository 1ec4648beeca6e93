/* The one reader of results. Whatever it returns is safe for every report to use. */
#include "read.h"

#include "homes.h"
#include "hyperfine.h"
#include "validate.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static gboolean read_text(const json_t *object, const char *key, char **text, GError **error)
{
    const json_t *value = json_object_get(object, key);
    if (value && !json_is_string(value))
        return FAIL(error, "\"%s\" is not text", key);
    *text = g_strdup(json_string_value(value));
    return TRUE;
}

static gboolean read_status(const json_t *object, Arm *arm, GError **error)
{
    const char *name = json_text_at(object, "status");
    ArmStatus status = 0;
    while (status < ARM_STATUSES && g_strcmp0(name, arm_status_names[status]) != 0)
        status++;
    if (status == ARM_STATUSES)
        return FAIL(error, "\"status\" is not ok, skipped or failed");
    arm->status = status;

    g_autofree char *reason = nullptr;
    if (!read_text(object, "reason", &reason, error))
        return FALSE;
    if (reason)
        arm_set_reason(arm, reason);
    return TRUE;
}

/* nullptr if the list holds something that is not text. */
static GStrv read_words(const json_t *list)
{
    g_auto(GStrv) words = g_new0(char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++) {
        words[i] = g_strdup(json_string_value(json_array_get(list, i)));
        if (!words[i])
            return nullptr;
    }
    return g_steal_pointer(&words);
}

static gboolean read_environment(json_t *environment, Arm *arm, GError **error)
{
    arm->environment = g_new0(char *, json_object_size(environment) + 1);
    size_t count = 0;
    const char *name;
    json_t *value;
    json_object_foreach (environment, name, value) {
        if (!json_is_string(value))
            return FAIL(error, "the variable %s is not text", name);
        arm->environment[count++] = g_strconcat(name, "=", json_string_value(value), nullptr);
    }
    return TRUE;
}

static gboolean read_command(const json_t *object, Arm *arm, GError **error)
{
    const json_t *command = json_object_get(object, "command");
    json_t *environment = json_object_get(object, "environment");
    if ((command && !json_is_array(command)) || (environment && !json_is_object(environment)))
        return FAIL(error, "\"command\" is not a list, or \"environment\" not an object");
    if (command) {
        arm->command = read_words(command);
        if (!arm->command)
            return FAIL(error, "\"command\" holds something that is not text");
    }
    arm->inherits_environment = json_is_true(json_object_get(object, "inherits_environment"));
    if (!read_environment(environment, arm, error))
        return FALSE;
    return read_text(object, "directory", &arm->directory, error);
}

static gboolean read_series(const char *metric, const json_t *list, Arm *arm, GError **error)
{
    size_t count = json_array_size(list);
    if (!json_is_array(list))
        return FAIL(error, "the samples of %s are not a list", metric);
    if (count > MAX_ROUNDS)
        return FAIL(error, "%s has more than the limit of %d rounds", metric, MAX_ROUNDS);
    json_int_t least = g_str_equal(metric, METRIC_WALL) ? 1 : 0;
    GArray *values = nullptr;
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

static gboolean read_samples(const json_t *object, Arm *arm, GError **error)
{
    json_t *samples = json_object_get(object, "samples");
    if (samples && !json_is_object(samples))
        return FAIL(error, "\"samples\" is not an object");
    if (json_object_size(samples) > MAX_SERIES)
        return FAIL(error, "it has more than the limit of %d metrics", MAX_SERIES);
    if (arm->status != ARM_OK)
        return TRUE;
    const char *metric;
    json_t *list;
    json_object_foreach (samples, metric, list)
        if (!read_series(metric, list, arm, error))
            return FALSE;
    if (arm->series->len && !arm_rounds(arm))
        return FAIL(error, "it has no " METRIC_WALL);
    return TRUE;
}

static void read_modules(const json_t *object, Arm *arm)
{
    json_t *arrivals = json_object_get(object, "modules");
    json_t *importers = json_object_get(object, "importers");
    if (arrivals)
        arm_reset_modules(arm);
    const char *name;
    json_t *value;
    json_object_foreach (arrivals, name, value)
        arm_add_module(arm, name, json_string_value(value), nullptr);
    json_object_foreach (importers, name, value)
        arm_add_module(arm, name, nullptr, json_string_value(value));
}

static GPtrArray *read_forbidden(const json_t *list)
{
    GPtrArray *all = forbidden_list_new();
    size_t i, k;
    json_t *object, *link;
    json_array_foreach (list, i, object) {
        Forbidden *forbidden = forbidden_add(all, json_text_at(object, "name"));
        json_array_foreach (json_object_get(object, "chain"), k, link)
            forbidden_add_link(forbidden, json_text_at(link, "module"),
                               json_text_at(link, "where"));
    }
    return all;
}

static Eviction read_eviction(const json_t *cold)
{
    return (Eviction){
        .files = json_integer_value(json_object_get(cold, "files")),
        .bytes = json_integer_value(json_object_get(cold, "bytes")),
        .stuck_bytes = json_integer_value(json_object_get(cold, "stuck_bytes")),
    };
}

static Linkage read_linkage(const json_t *object)
{
    for (Linkage linkage = 0; linkage < LINKAGES; linkage++)
        if (g_strcmp0(json_text_at(object, "linkage"), linkage_names[linkage]) == 0)
            return linkage;
    return LINKAGE_NONE;
}

/* The keys that validate_arm has passed, or on which no figure depends. */
static void read_details(const json_t *object, Arm *arm)
{
    arm->python_series = g_strdup(json_text_at(object, "python_series"));
    arm->linkage = read_linkage(object);
    arm->emulation = json_is_true(json_object_get(object, "emulation"));
    arm->is_patched = json_is_true(json_object_get(object, "patched"));
    arm->is_new = json_is_true(json_object_get(object, "new"));
    arm->group = json_integer_value(json_object_get(object, "group"));
    const json_t *forbidden = json_object_get(object, "forbidden");
    arm->forbidden = forbidden ? read_forbidden(forbidden) : nullptr;
    arm->cold = read_eviction(json_object_get(object, "cold"));
    read_modules(object, arm);
    if (arm->status == ARM_OK)
        read_times(json_object_get(object, "shared_ns"), arm->shared_ns);
    json_t *profile = json_object_get(object, "profile");
    if (profile)
        arm->profile = read_profile(profile);
}

static gboolean read_arm(const json_t *object, Result *result, GError **error)
{
    const char *name = json_text_at(object, "name");
    if (!name)
        return FAIL(error, "it has no name");
    Arm *arm = result_add_arm(result, name);
    if (!read_text(object, "python", &arm->python, error) ||
        !read_text(object, "scenario", &arm->scenario, error) ||
        !read_text(object, "strategy", &arm->strategy, error))
        return FALSE;
    if (!read_status(object, arm, error) || !read_command(object, arm, error) ||
        !read_samples(object, arm, error))
        return FALSE;
    gboolean has_all = arm->python && arm->scenario && arm->strategy;
    gboolean has_none = !arm->python && !arm->scenario && !arm->strategy;
    gboolean fits = result_is_matrix(result) ? has_all : has_none;
    if (!fits)
        return FAIL(error, "python, scenario and strategy must be in every arm or in none");
    if (!validate_arm(object, error))
        return FALSE;
    read_details(object, arm);
    return TRUE;
}

static gboolean read_root(json_t *root, Result *result, GError **error)
{
    const json_t *format = json_object_get(root, "format");
    const json_t *version = json_object_get(root, "version");
    const json_t *arms = json_object_get(root, "arms");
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
    if (!validate_result(root, error))
        return FALSE;
    read_provenance(root, result);
    read_advice(json_object_get(root, "advice"), result);
    return read_bisection(json_object_get(root, "bisection"), result, error);
}

Result *result_from_json(json_t *root, GError **error)
{
    g_autoptr(Result) result = result_new();
    return read_root(root, result, error) ? g_steal_pointer(&result) : nullptr;
}

/* Reads pipes too, and stops at the limit without first reading all of a larger file. */
static gboolean read_file(const char *path, GString *text, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL(error, "%s", g_strerror(errno));
    struct stat status;
    gboolean large = fstat(fileno(file), &status) == 0 && status.st_size > MAX_RESULT_BYTES;
    char chunk[1 << 16];
    while (!large && !feof(file) && !ferror(file)) {
        size_t count = fread(chunk, 1, sizeof chunk, file);
        large = g_string_append_len(text, chunk, (gssize)count)->len > MAX_RESULT_BYTES;
    }
    int problem = ferror(file) ? errno : 0;
    fclose(file);
    if (large)
        return FAIL(error, "it is larger than the limit of %d MB", MAX_RESULT_BYTES >> 20);
    if (problem)
        return FAIL(error, "%s", g_strerror(problem));
    return TRUE;
}

/* Jansson reports a number, word or escape that was cut short as a wrong token. A mistake in the
 * last token, such as a brace after a comma, lies at the end too, but ends in punctuation. */
static gboolean breaks_off(const char *json, gsize length, const json_error_t *problem)
{
    enum json_error_code code = json_error_code(problem);
    if (json[strspn(json, " \t\r\n")] != '{' || code == json_error_end_of_input_expected)
        return FALSE;
    if (code == json_error_premature_end_of_input)
        return TRUE;
    return (gsize)problem->position >= length && !strchr("{}[],:\"", json[length - 1]);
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
    if (breaks_off(text + mark, length - mark, &problem))
        return FAIL(error, "it is truncated: the JSON breaks off at line %d", problem.line);
    return FAIL(error, "it is not JSON: line %d: %s", problem.line, problem.text);
}

static Result *result_of_samples(json_t *root, GError **error)
{
    if (hyperfine_recognize(root) && !hyperfine_convert(root, error))
        return nullptr;
    Result *result = result_from_json(root, error);
    if (!result)
        return nullptr;
    FOR_EACH (Arm, arm, result->arms)
        if (arm->status == ARM_OK && !arm_rounds(arm))
            arm_set_aside(arm, ARM_SKIPPED, "it has no samples");
    return result;
}

Result *result_parse(const char *text, gsize length, GError **error)
{
    g_autoptr(json_t) root = nullptr;
    if (!parse(text, length, &root, error))
        return nullptr;
    return result_of_samples(root, error);
}

/* `edit`, unless it is nullptr, changes the JSON before it is read. */
static Result *read_edited(const char *path, void (*edit)(json_t *root), GError **error)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    g_autoptr(json_t) root = nullptr;
    Result *result = nullptr;
    if (read_file(path, text, error) && parse(text->str, text->len, &root, error)) {
        if (edit)
            edit(root);
        result = result_of_samples(root, error);
    }
    if (!result)
        g_prefix_error(error, "%s: ", path);
    return result;
}

Result *result_read(const char *path, GError **error)
{
    return read_edited(path, nullptr, error);
}

Result *result_read_without_homes(const char *path, GError **error)
{
    return read_edited(path, json_hide_homes, error);
}
