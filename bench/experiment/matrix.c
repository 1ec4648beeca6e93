#include "matrix.h"

#include "../launcher/interrupt.h"
#include "../subject/cache.h"
#include "../subject/driver/own_bytecode.h"
#include "../subject/driver/trials.h"
#include "../subject/pitfalls.h"
#include "compare.h"

constexpr double BUDGET_PER_ARM_S = 1.2;
constexpr double LEAST_BUDGET_S = 10;
/* For a scenario whose share is used up, since a budget of 0 is none at all. */
constexpr double NO_TIME_S = 1e-6;

enum {
    ROUNDS_FOR_CAUSES = 40
};

/* The arms of one scenario. */
typedef struct {
    const Scenario *scenario;
    GPtrArray *cells; /* one for each interpreter */
} Group;

typedef struct {
    Result *result;
    GPtrArray *strategies;
    Found found;
    Linkage linkage;
    GPtrArray *groups;
    GPtrArray *drivers; /* of all groups */
} Layout;

static void group_free(gpointer group)
{
    g_ptr_array_unref(((Group *)group)->cells);
    g_free(group);
}

static void layout_clear(Layout *layout)
{
    g_ptr_array_unref(layout->drivers);
    g_ptr_array_unref(layout->groups);
    found_clear(&layout->found);
    g_clear_pointer(&layout->strategies, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_clear)

static void make_unique(UniqueNames *taken, char **name)
{
    g_autofree char *wanted = *name;
    *name = unique_names_claim(taken, wanted);
}

static void describe_found(Found *found, Result *result)
{
    g_autoptr(UniqueNames) labels = unique_names_new("#"), series = unique_names_new("#");
    FOR_EACH (Interpreter, python, found->pythons) {
        python->name = unique_names_claim(labels, python->label);
        make_unique(series, &python->series);
        interpreter_describe(python, result);
    }
    g_autoptr(UniqueNames) names = unique_names_new("#");
    FOR_EACH (Scenario, scenario, found->scenarios) {
        make_unique(names, &scenario->name);
        texts_set(result->scenarios, scenario->name, scenario->description);
    }
    const Interpreter *first = found->pythons->pdata[0];
    if (found->shortfall)
        result_add_finding(result, FINDING_ONE_PYTHON, first->name, found->shortfall);
    pitfalls_of_builds(found->pythons, result);
}

static gboolean choose(Layout *layout, const Matrix *matrix, GError **error)
{
    Found *found = &layout->found;
    layout->strategies = strategies_choose(matrix->strategies, error);
    if (!layout->strategies || !prepare_find(&matrix->wanted, found, error))
        return FALSE;
    if ((guint64)found->pythons->len * found->scenarios->len * layout->strategies->len > MAX_ARMS)
        return FAIL(error, "that is more than the limit of %d arms", MAX_ARMS);
    describe_found(found, layout->result);
    layout->linkage = matrix->linkage;
    if (layout->linkage == LINKAGE_NONE)
        layout->linkage = linkage_choose(found->pythons);
    return TRUE;
}

/* Adds an arm for each strategy. Returns that of stock, or nullptr if it is not among them. */
static Arm *add_arms(Layout *layout, const Interpreter *python, const Scenario *scenario)
{
    Arm *stock = nullptr;
    FOR_EACH (const Strategy, strategy, layout->strategies) {
        g_autofree char *name =
            g_strjoin("/", python->name, scenario->name, strategy->name, nullptr);
        Arm *arm = result_add_arm(layout->result, name);
        arm->python = g_strdup(python->name);
        arm->python_series = g_strdup(python->series);
        arm->scenario = g_strdup(scenario->name);
        arm->strategy = g_strdup(strategy->name);
        if (!strategy->source)
            stock = arm;
    }
    return stock;
}

/* `arms` are those that add_arms gave the cell. */
static void order_drivers(Layout *layout, Cell *cell, Arm **arms)
{
    for (guint i = 0; i < layout->strategies->len; i++) {
        const Strategy *strategy = layout->strategies->pdata[i];
        if (!strategy->source)
            continue;
        Driver *driver = driver_new(cell, strategy, layout->linkage, arms[i]);
        if (driver)
            g_ptr_array_add(layout->drivers, driver);
    }
}

static gboolean add_group(Layout *layout, const Scenario *scenario, const Conditions *conditions,
                          GError **error)
{
    Result *result = layout->result;
    Group *group = g_new(Group, 1);
    *group = (Group){
        .scenario = scenario,
        .cells = g_ptr_array_new_with_free_func((GDestroyNotify)cell_free),
    };
    g_ptr_array_add(layout->groups, group);
    guint next_arm = result->arms->len;
    for (guint i = 0; i < layout->found.pythons->len; i++) {
        const Interpreter *python = layout->found.pythons->pdata[i];
        Launch *launch = scenario->launches->pdata[i];
        launch_set_conditions(launch, conditions);
        g_ptr_array_add(group->cells, cell_new(python, launch, add_arms(layout, python, scenario)));
    }
    if (!cells_watch(group->cells, result, error))
        return FALSE;
    FOR_EACH (Cell, cell, group->cells) {
        if (!own_bytecode_provide(cell, result, error))
            return FALSE;
        order_drivers(layout, cell, (Arm **)result->arms->pdata + next_arm);
        next_arm += layout->strategies->len;
    }
    return TRUE;
}

/* Those that can be measured. They belong to the cells; unref the array. */
static GPtrArray *subjects_of(const Group *group)
{
    GPtrArray *subjects = g_ptr_array_new();
    FOR_EACH (const Cell, cell, group->cells)
        FOR_EACH (Subject, subject, cell->subjects)
            if (subject_is_ok(subject) && subject->arm != cell->unlisted_arm)
                g_ptr_array_add(subjects, subject);
    return subjects;
}

/* A strategy is about the first process, even where one of its children lasts longer. */
static void describe_modules(const Subject *subject)
{
    const Trace *trace = subject->seen->trace;
    if (!trace)
        return;
    arm_reset_modules(subject->arm);
    FOR_EACH (const Arrival, arrival, trace->arrivals)
        if (!arrival->in_child)
            arm_add_module(subject->arm, arrival->name, arrival->how, nullptr);
}

static guint groups_to_measure(const Layout *layout, guint first)
{
    guint count = 0;
    for (guint i = first; i < layout->groups->len; i++) {
        g_autoptr(GPtrArray) subjects = subjects_of(layout->groups->pdata[i]);
        if (subjects->len)
            count++;
    }
    return count;
}

/* After an interrupt, the finished rounds are kept on the strength of the first proof. */
static gboolean prove_again(const Layout *layout, const Group *group, GError **error)
{
    FOR_EACH (const Cell, cell, group->cells) {
        g_autoptr(GError) problem = nullptr;
        if (interrupt_signal() || trials_repeat(cell, layout->drivers, &problem))
            continue;
        if (!interrupt_signal())
            return FAIL(error, "%s", problem->message);
    }
    return TRUE;
}

/* Each scenario gets an equal share of what those before it have left of the budget. */
static gboolean measure(Bench *bench, const Layout *layout, gboolean cold, GError **error)
{
    Result *result = layout->result;
    double default_budget_s = MAX(BUDGET_PER_ARM_S * result->arms->len, LEAST_BUDGET_S);
    StoppingRule rule = settings_apply(&bench->settings, compare_rule(result, default_budget_s));
    double left_s = rule.budget_s;
    for (guint i = 0; i < layout->groups->len; i++) {
        const Group *group = layout->groups->pdata[i];
        g_autoptr(GPtrArray) subjects = subjects_of(group);
        FOR_EACH (const Subject, subject, subjects)
            describe_modules(subject);
        Measurement measurement = {.scenario = group->scenario->name, .rule = rule, .cold = cold};
        if (rule.budget_s > 0 && subjects->len)
            measurement.rule.budget_s = MAX(left_s, NO_TIME_S) / groups_to_measure(layout, i);
        g_autoptr(GTimer) timer = g_timer_new();
        if (!bench_measure(bench, result, subjects, &measurement, error))
            return FALSE;
        left_s -= g_timer_elapsed(timer, nullptr);
        if (!prove_again(layout, group, error))
            return FALSE;
    }
    return TRUE;
}

/* Gives the first scenario's stock arms a profile each, from further rounds that add no sample. */
static gboolean find_causes(Bench *bench, const Group *group, GError **error)
{
    g_autoptr(GPtrArray) stocks = g_ptr_array_new(), arms = g_ptr_array_new();
    FOR_EACH (const Cell, cell, group->cells) {
        if (!arm_rounds(cell->stock->arm) || !interpreter_is_observable(cell->python))
            return TRUE;
        g_ptr_array_add(stocks, cell->stock);
        g_ptr_array_add(arms, cell->stock->arm);
    }
    g_autoptr(Result) again = result_of_stand_ins(arms);
    for (guint i = 0; i < stocks->len; i++)
        ((Subject *)stocks->pdata[i])->arm = again->arms->pdata[i];
    guint rounds =
        bench->settings.rounds ? MIN(bench->settings.rounds, ROUNDS_FOR_CAUSES) : ROUNDS_FOR_CAUSES;
    Measurement measurement = {.rule.most_rounds = rounds, .probed = TRUE};
    gboolean ran = bench_measure(bench, again, stocks, &measurement, error);
    for (guint i = 0; i < stocks->len; i++) {
        Subject *stock = stocks->pdata[i];
        if (ran && !result_has_failure(again))
            ((Arm *)arms->pdata[i])->profile = g_steal_pointer(&stock->arm->profile);
        stock->arm = arms->pdata[i];
    }
    return ran;
}

/* Its user asks what a strategy would gain over what they run today. Only such a program inherits
 * the environment. */
static gboolean has_users_program(const Layout *layout)
{
    FOR_EACH (const Scenario, scenario, layout->found.scenarios)
        if (((const Launch *)scenario->launches->pdata[0])->inherits_environment)
            return TRUE;
    return FALSE;
}

gboolean matrix_run(Bench *bench, const Matrix *matrix, Result *result, GError **error)
{
    /* Levelling would go on without the probe, but no proof can. */
    g_autoptr(Probe) probe = probe_new(error);
    if (!probe)
        return FALSE;
    gint64 made_before = cache_entries_made();
    g_auto(Layout) layout = {
        .result = result,
        .groups = g_ptr_array_new_with_free_func(group_free),
        .drivers = g_ptr_array_new_with_free_func((GDestroyNotify)driver_free),
    };
    if (!choose(&layout, matrix, error))
        return FALSE;
    FOR_EACH (const Scenario, scenario, layout.found.scenarios)
        if (!add_group(&layout, scenario, &bench->settings.conditions, error))
            return FALSE;
    if (!trials_run(layout.drivers, result, error))
        return FALSE;
    result->cold = matrix->cold;
    result->base_strategy = g_strdup(has_users_program(&layout) ? "stock" : base_strategy_name);
    result->cache_entries_made = cache_entries_made() - made_before;
    if (!measure(bench, &layout, matrix->cold, error))
        return FALSE;
    gboolean asks_why = layout.found.pythons->len == 2 && !has_users_program(&layout) &&
                        !matrix->cold && !bench->settings.budget_s;
    return !asks_why || interrupt_signal() || find_causes(bench, layout.groups->pdata[0], error);
}
