#include "doctor.h"

#include "../analysis/compare.h"
#include "../launcher/interrupt.h"
#include "../measure/instruments/rusage.h"
#include "../paths.h"
#include "../subject/level/bytecode.h"
#include "../subject/pitfalls.h"
#include "../subject/prepare.h"
#include "../subject/uncompiled.h"
#include "pth_cost.h"

#include <math.h>

constexpr double TRIAL_S = 3;
/* A .pth file that costs less is not worth removing. */
constexpr double LEAST_PTH_NS = 500000;
/* A NUL goes before each entry, which sets them apart from what a .pth file may print. */
static const char PRINT_PATH[] =
    "import os, sys; os.write(1, b''.join(b'\\0' + os.fsencode(p) for p in sys.path) + b'\\0')";

typedef struct {
    GPtrArray *diagnoses;
    const char *subject;
} Chart;

static void diagnosis_free(gpointer data)
{
    Diagnosis *diagnosis = data;
    g_free(diagnosis->subject);
    finding_free(diagnosis->finding);
    g_free(diagnosis);
}

/* Takes `finding`. */
static void add(const Chart *chart, const char *topic, gboolean is_ok, Finding *finding)
{
    Diagnosis *diagnosis = g_new(Diagnosis, 1);
    *diagnosis = (Diagnosis){
        .subject = g_strdup(chart->subject),
        .topic = topic,
        .is_ok = is_ok,
        .finding = finding,
    };
    g_ptr_array_add(chart->diagnoses, diagnosis);
}

static void approve(const Chart *chart, const char *topic, Finding *finding)
{
    add(chart, topic, TRUE, finding);
}

static void remark(const Chart *chart, const char *topic, Finding *finding)
{
    add(chart, topic, FALSE, finding);
}

/* Measures an empty start against itself. It needs no levelling, and so no watch. */
static gboolean run_trial(Bench *bench, const char *python, Result *trial, GError **error)
{
    g_autoptr(GPtrArray) nobody = subjects_new();
    g_autoptr(Runner) runner = bench_runner(bench, nobody, error);
    if (!runner)
        return FALSE;
    g_autoptr(Launch) launch =
        launch_new((const char *[]){python, "-I", "-B", "-c", "pass", nullptr});
    launch_set_conditions(launch, &bench->settings.conditions);
    g_auto(Plan) plan = {
        .result = trial,
        .rule = {.budget_s = TRIAL_S},
        .progress = bench->settings.progress,
    };
    for (int side = 0; side < 2; side++) {
        Entry *entry = plan_add_entry(&plan, result_add_arm(trial, python), launch);
        entry_add_instrument(entry, instrument_rusage());
        entry_add_instrument(entry, instrument_counters(bench->counters));
        runner_warm_up(runner, entry->arm, launch);
    }
    Outcome outcome = runner_run(runner, &plan);
    result_set_sampling(trial, nullptr, runner_is_pinned(runner), outcome.stopped);
    counters_describe(bench->counters, trial);
    return TRUE;
}

static void examine_resolution(const Chart *chart, const Result *trial)
{
    g_autoptr(GPtrArray) comparisons = compare_arms(trial, nullptr);
    Estimate ratio = {};
    if (comparisons->len)
        ratio = ((const Comparison *)comparisons->pdata[0])->ratio;
    double half_width = (ratio.high - ratio.low) / 2;
    if (!ratio.count || !isfinite(half_width)) {
        remark(chart, "resolution", FINDING(FINDING_RESOLUTION_UNKNOWN));
        return;
    }
    g_autofree char *percent = g_strdup_printf("%.1f", half_width * 100);
    g_autofree char *seconds = g_strdup_printf("%g", TRIAL_S);
    g_autofree char *rounds = g_strdup_printf("%zu", ratio.count);
    if (half_width <= PRECISION)
        approve(chart, "resolution", FINDING(FINDING_RESOLUTION_FINE, percent, seconds, rounds));
    else
        remark(chart, "resolution", FINDING(FINDING_RESOLUTION_COARSE, percent, seconds, rounds));
}

static void examine_trial(const Chart *chart, const Result *trial)
{
    const char *obstacle = texts_get(trial->unavailable, "instructions");
    if (obstacle)
        remark(chart, "counters", FINDING(FINDING_NO_COUNTERS, obstacle, METRIC_SIMULATED));
    else
        approve(chart, "counters",
                FINDING(FINDING_COUNTERS, texts_get(trial->counters, "instructions")));
    if (result_sampling(trial, nullptr)->pinned)
        approve(chart, "pinning", FINDING(FINDING_PINNING));
    else
        remark(chart, "pinning", FINDING(FINDING_NO_PINNING));
    examine_resolution(chart, trial);
}

/* A host may allow ptrace and refuse the seccomp filter, which only a run shows. */
static gboolean try_watch(GError **error)
{
    g_autoptr(Watch) watch = watch_new(&(WatchSettings){.streams = STREAMS_QUIET}, error);
    if (!watch)
        return FALSE;
    g_autoptr(Launch) launch = launch_new((const char *[]){"/bin/sh", "-c", "", nullptr});
    if (launcher_run(watch_launcher(watch), launch, &(LaunchReply){}, error))
        return TRUE;
    g_prefix_error(error, "a watched shell ");
    return FALSE;
}

static void examine_watch(const Chart *chart)
{
    g_autoptr(GError) obstacle = nullptr;
    if (try_watch(&obstacle))
        approve(chart, "watching", FINDING(FINDING_WATCHING));
    else
        remark(chart, "watching", FINDING(FINDING_NO_WATCHING, obstacle->message));
}

static void examine_tool(const Chart *chart, const char *name, FindingCode present,
                         FindingCode absent)
{
    g_autofree char *path = g_find_program_in_path(name);
    if (path)
        approve(chart, name, FINDING(present));
    else
        remark(chart, name, FINDING(absent));
}

static void examine_survey(const Chart *chart, const Survey *survey)
{
    if (survey->compiler)
        approve(chart, "compiler", FINDING(FINDING_TEXT, survey->compiler));
    else
        remark(chart, "compiler", FINDING(FINDING_TEXT, survey->no_compiler));
    g_autofree char *installed = g_strjoinv(", ", survey->installed);
    if (*installed)
        approve(chart, "interpreters", FINDING(FINDING_TEXT, installed));
    else
        remark(chart, "interpreters", FINDING(FINDING_NONE));
    if (survey->fetcher)
        approve(chart, "fetching", FINDING(FINDING_FETCHER, survey->fetcher));
    else
        remark(chart, "fetching", FINDING(FINDING_NO_FETCHER));
}

static void examine_strategies(const Chart *chart, const Interpreter *python)
{
    g_autoptr(NamedList) hindered = texts_new(); /* the strategies, by their obstacle */
    for (const Strategy *row = strategy_table; row->name; row++) {
        g_autoptr(GError) obstacle = nullptr;
        if (!row->source || row->is_core_only || strategy_check(row, python, &obstacle))
            continue;
        const char *others = texts_get(hindered, obstacle->message);
        g_autofree char *names =
            others ? g_strconcat(others, ", ", row->name, nullptr) : g_strdup(row->name);
        texts_set(hindered, obstacle->message, names);
    }
    FOR_EACH (const NamedText, each, hindered->items)
        remark(chart, "strategies", FINDING(FINDING_NO_DRIVERS, each->text, each->name));
    if (named_list_length(hindered))
        return;
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (gpointer)python);
    approve(chart, "strategies", FINDING(FINDING_DRIVERS, linkage_names[linkage_choose(alone)]));
}

static void examine_pth_file(const Chart *chart, const PthCost *cost)
{
    g_autofree char *net = g_strdup_printf("%.1f", (cost->own_ns + cost->imports_ns) / 1e6);
    g_autofree char *own = g_strdup_printf("%.1f", cost->own_ns / 1e6);
    g_autofree char *names = name_some(cost->imports, 5);
    if (cost->own_ns + cost->imports_ns < LEAST_PTH_NS)
        approve(chart, ".pth file", FINDING(FINDING_CHEAP_PTH_FILE, cost->file, net));
    else if (cost->imports->len)
        remark(chart, ".pth file", FINDING(FINDING_PTH_FILE_IMPORTS, cost->file, names, net, own));
    else
        remark(chart, ".pth file", FINDING(FINDING_PTH_FILE, cost->file, net));
}

static void examine_pth_files(const Chart *chart, const Launch *launch)
{
    g_autoptr(GPtrArray) costs = pth_costs_measure(launch);
    FOR_EACH (const PthCost, cost, costs)
        examine_pth_file(chart, cost);
    if (!costs->len)
        approve(chart, ".pth file", FINDING(FINDING_NONE));
}

/* `printed` is the output of PRINT_PATH. */
static void examine_bytecode(const Chart *chart, const Interpreter *python, const GString *printed)
{
    g_auto(Uncompiled) uncompiled = uncompiled_new();
    const char *end = printed->str + printed->len;
    for (const char *at = printed->str + strlen(printed->str); at < end; at += strlen(at + 1) + 1)
        if (g_path_is_absolute(at + 1) && python->cache_tag)
            uncompiled_search(&uncompiled, at + 1, python->cache_tag);
    if (uncompiled.sources->len) {
        g_autofree char *names = name_some(uncompiled.modules, 5);
        g_autofree char *remedy = bytecode_remedy(python->executable, 0, uncompiled.sources);
        remark(chart, "bytecode", FINDING(FINDING_NO_BYTECODE, names, remedy));
    } else {
        approve(chart, "bytecode", FINDING(FINDING_BYTECODE));
    }
    const char *forbidden = g_getenv("PYTHONDONTWRITEBYTECODE");
    if (forbidden && *forbidden)
        remark(chart, "bytecode", FINDING(FINDING_BYTECODE_FORBIDDEN));
}

/* Without the watch, so that it works where programs cannot be watched. */
static gboolean examine_start(const Chart *chart, const Interpreter *python,
                              const Conditions *conditions, GError **error)
{
    g_autoptr(Launcher) launcher = launcher_new(STREAMS_OBSERVE, error);
    if (!launcher)
        return FALSE;
    g_autoptr(Launch) launch =
        launch_new((const char *[]){python->executable, "-B", "-c", PRINT_PATH, nullptr});
    launch_set_conditions(launch, conditions);
    launch_set_directory(launch, "/");
    g_autoptr(GError) failure = nullptr;
    if (!launcher_run(launcher, launch, &(LaunchReply){}, &failure)) {
        remark(chart, "start", FINDING(FINDING_START_FAILS, failure->message, python->executable));
        return TRUE;
    }
    examine_pth_files(chart, launch);
    g_autoptr(GString) printed = launcher_output(launcher);
    examine_bytecode(chart, python, printed);
    return TRUE;
}

static gboolean examine_python(GPtrArray *diagnoses, const Interpreter *python,
                               const Conditions *conditions, GError **error)
{
    g_autofree char *subject = g_strdup_printf("Python %s, %s", python->label, python->executable);
    Chart chart = {.diagnoses = diagnoses, .subject = subject};
    if (python->shim)
        remark(&chart, "shim", FINDING(FINDING_SHIM, python->shim, python->executable));
    Finding *slow = pitfall_of_slow_build(python);
    if (slow)
        remark(&chart, "build", slow);
    else
        approve(&chart, "build", FINDING(FINDING_RELEASE_BUILD, python->compiler));
    examine_strategies(&chart, python);
    return examine_start(&chart, python, conditions, error);
}

GPtrArray *doctor_run(Bench *bench, const char *const *pythons, GError **error)
{
    g_auto(Survey) survey = {};
    if (!prepare_survey(pythons, &survey, error))
        return nullptr;
    const Interpreter *first = survey.pythons->pdata[0];
    g_autoptr(Result) trial = result_new();
    if (!run_trial(bench, first->executable, trial, error))
        return nullptr;
    g_autoptr(GPtrArray) diagnoses = g_ptr_array_new_with_free_func(diagnosis_free);
    Chart host = {.diagnoses = diagnoses, .subject = "This host"};
    examine_trial(&host, trial);
    examine_watch(&host);
    examine_tool(&host, "perf", FINDING_PERF, FINDING_NO_PERF);
    examine_tool(&host, "valgrind", FINDING_VALGRIND, FINDING_NO_VALGRIND);
    examine_survey(&host, &survey);
    FOR_EACH (const Interpreter, python, survey.pythons)
        if (!examine_python(diagnoses, python, &bench->settings.conditions, error))
            return nullptr;
    if (interrupt_signal()) {
        (void)FAIL(error, "interrupted");
        return nullptr;
    }
    return g_steal_pointer(&diagnoses);
}
