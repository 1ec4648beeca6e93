#include "prepare.h"

#include "cache.h"
#include "script.h"

/* Adds the cache to the request. Decref the answer. */
static json_t *call(const char *verb, json_t *request, GError **error)
{
    const char *cache = cache_acquire(error);
    if (!cache)
        return nullptr;
    if (!g_utf8_validate(cache, -1, nullptr)) {
        (void)FAIL(error, "the cache's path, %s, must be UTF-8: see STARTBENCH_CACHE", cache);
        return nullptr;
    }
    json_set_text(request, "cache", cache);
    g_autoptr(json_t) answer = script_call(script_python(), "prepare", verb, request, error);
    cache_count_made(json_integer_value(json_object_get(answer, "entries_made")));
    return g_steal_pointer(&answer);
}

static char *text_at(const json_t *object, const char *key)
{
    return g_strdup(json_text_at(object, key));
}

static gboolean is_true_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static GStrv words_at(const json_t *object, const char *key)
{
    return json_words(json_object_get(object, key));
}

static GPtrArray *read_interpreters(const json_t *answer)
{
    GPtrArray *pythons = interpreters_new();
    size_t index;
    const json_t *facts;
    json_array_foreach (json_object_get(answer, "pythons"), index, facts) {
        Interpreter *python = g_new(Interpreter, 1);
        *python = (Interpreter){
            .label = text_at(facts, "label"),
            .executable = text_at(facts, "executable"),
            .implementation = text_at(facts, "implementation"),
            .version = text_at(facts, "version"),
            .abi = text_at(facts, "abi"),
            .compiler = text_at(facts, "compiler"),
            .stdlib = text_at(facts, "stdlib"),
            .minor = (int)json_integer_value(json_object_get(facts, "minor")),
            .is_debug = is_true_at(facts, "debug"),
            .is_prerelease = is_true_at(facts, "is_prerelease"),
            .is_shared = is_true_at(facts, "is_shared"),
            .series = text_at(facts, "series"),
            .cache_tag = text_at(facts, "cache_tag"),
            .identity = text_at(facts, "identity"),
            .can_link = is_true_at(facts, "can_link"),
            .obstacle = text_at(facts, "obstacle"),
            .shim = text_at(facts, "shim"),
        };
        interpreter_read_configuration(python);
        g_ptr_array_add(pythons, python);
    }
    return pythons;
}

static Launch *read_start(const json_t *start)
{
    g_auto(GStrv) command = words_at(start, "command");
    Launch *launch = is_true_at(start, "inherits_environment")
                         ? launch_new((const char **)command)
                         : launch_new_isolated((const char **)command);
    const char *key;
    const json_t *value;
    json_object_foreach (json_object_get(start, "environment"), key, value) {
        if (g_str_equal(key, "PYTHONPATH"))
            launch_prepend(launch, key, json_string_value(value));
        else
            launch_set(launch, key, json_string_value(value));
    }
    return launch;
}

static GPtrArray *read_scenarios(const json_t *answer)
{
    GPtrArray *scenarios = scenarios_new();
    size_t index;
    const json_t *facts;
    json_array_foreach (json_object_get(answer, "scenarios"), index, facts) {
        Scenario *scenario = scenarios_add(scenarios, json_text_at(facts, "name"),
                                           json_text_at(facts, "description"));
        const json_t *starts = json_object_get(facts, "starts");
        for (size_t i = 0; i < json_array_size(starts); i++)
            g_ptr_array_add(scenario->launches, read_start(json_array_get(starts, i)));
    }
    return scenarios;
}

static gboolean set_typed_words(json_t *request, const char *key, const char *const *words,
                                GError **error)
{
    for (const char *const *word = words; word && *word; word++)
        if (!g_utf8_validate(*word, -1, nullptr))
            return FAIL(error, "%s is not UTF-8, which a result cannot record", *word);
    json_object_set_new(request, key, json_text_array(words));
    return TRUE;
}

gboolean prepare_find(const Wanted *wanted, Found *found, GError **error)
{
    g_autoptr(json_t) request = json_object();
    if (!set_typed_words(request, "pythons", wanted->pythons, error) ||
        !set_typed_words(request, "scenarios", wanted->scenarios, error) ||
        !set_typed_words(request, "arguments", wanted->program, error))
        return FALSE;
    g_autoptr(json_t) answer = call("find", request, error);
    if (!answer)
        return FALSE;
    *found = (Found){
        .pythons = read_interpreters(answer),
        .scenarios = read_scenarios(answer),
        .shortfall = text_at(answer, "shortfall"),
    };
    return TRUE;
}

void found_clear(Found *found)
{
    g_clear_pointer(&found->pythons, g_ptr_array_unref);
    g_clear_pointer(&found->scenarios, g_ptr_array_unref);
    g_free(found->shortfall);
}

static json_t *order_for(const Driver *driver)
{
    json_t *modules = json_array();
    FOR_EACH (const PlacedModule, module, driver->modules) {
        /* A file's name need not be UTF-8, as JSON must. */
        g_autofree char *file = g_uri_escape_string(module->file, "/", FALSE);
        const char *row[] = {module->name, file, place_names[module->place], nullptr};
        json_array_append_new(modules, json_text_array(row));
    }
    const Cell *cell = driver->cell;
    const Strategy *strategy = driver->strategy;
    json_t *order = json_object();
    json_set_text(order, "python", cell->python->executable);
    json_object_set_new(order, "command",
                        json_text_array((const char **)cell->stock->launch->arguments));
    json_set_text(order, "strategy", strategy->name);
    json_set_text(order, "source", strategy->source);
    json_set_text(order, "linkage", linkage_names[driver->linkage]);
    json_set_boolean(order, "checked_pyc", !strategy->has_unchecked_pyc);
    json_set_boolean(order, "eager", strategy->extra_modules != nullptr);
    json_set_integer(order, "optimize", cell->stock->seen->trace->optimize);
    json_object_set_new(order, "modules", modules);
    json_set_text(order, "overlay", cell->overlay);
    return order;
}

static void read_built(const json_t *facts, Driver *driver)
{
    if (json_text_at(facts, "skipped")) {
        arm_set_aside(driver->arm, ARM_SKIPPED, json_text_at(facts, "skipped"));
        return;
    }
    if (json_text_at(facts, "failed")) {
        driver_give_up(driver, json_text_at(facts, "failed"));
        return;
    }
    built_clear(&driver->built);
    driver->built = (Built){
        .binary = text_at(facts, "binary"),
        .bytecode_folder = text_at(facts, "bytecode_folder"),
        .entries = words_at(facts, "entries"),
        .aliases = texts_new(),
    };
    const char *alias;
    const json_t *value;
    json_object_foreach (json_object_get(facts, "aliases"), alias, value)
        texts_set(driver->built.aliases, alias, json_string_value(value));
    size_t index;
    json_array_foreach (json_object_get(facts, "unzipped"), index, value) {
        PlacedModule *module = driver->modules->pdata[json_integer_value(value)];
        module->place = PLACE_PYC;
    }
}

gboolean prepare_build(const GPtrArray *drivers, GError **error)
{
    json_t *orders = json_array();
    FOR_EACH (const Driver, driver, drivers)
        json_array_append_new(orders, order_for(driver));
    g_autoptr(json_t) request = json_object();
    json_object_set_new(request, "orders", orders);
    g_autoptr(json_t) answer = call("build", request, error);
    if (!answer)
        return FALSE;
    for (guint i = 0; i < drivers->len; i++)
        read_built(json_array_get(json_object_get(answer, "drivers"), i), drivers->pdata[i]);
    return TRUE;
}

gboolean prepare_survey(const char *const *pythons, Survey *survey, GError **error)
{
    g_autoptr(json_t) request = json_object();
    if (!set_typed_words(request, "pythons", pythons, error))
        return FALSE;
    g_autoptr(json_t) answer = call("survey", request, error);
    if (!answer)
        return FALSE;
    *survey = (Survey){
        .pythons = read_interpreters(answer),
        .compiler = text_at(answer, "compiler"),
        .no_compiler = text_at(answer, "no_compiler"),
        .installed = words_at(answer, "installed"),
        .fetcher = text_at(answer, "fetcher"),
    };
    return TRUE;
}

void survey_clear(Survey *survey)
{
    g_clear_pointer(&survey->pythons, g_ptr_array_unref);
    g_free(survey->compiler);
    g_free(survey->no_compiler);
    g_strfreev(survey->installed);
    g_free(survey->fetcher);
}
