#include "compare.h"

#include "growth.h"
#include "summary.h"

#include <math.h>

/* Of a whole check. The mean takes half of the second. */
constexpr double WRONG_PASS = 0.05;
constexpr double WRONG_REGRESSION = 0.001;
/* A gap between two ratios that noise does not keep up for long. */
constexpr double CONTRADICTION = 0.08;
/* And one that would puzzle a reader. */
constexpr double PUZZLING_GAP = 0.03;

typedef struct {
    const Result *result;
    const char *scenario; /* if set, the others are left out */
    const char *metric;
    double alpha, limit;
    guint gates; /* that share the error rate, if they are one-sided; otherwise 0 */
    GPtrArray *found;
} Search;

const char *axis_name(Axis axis)
{
    static const char *const names[] = {"strategy", "python", "command", "file"};
    return names[axis];
}

static gboolean is_constant(const Series *series)
{
    for (guint i = 1; i < series->values->len; i++)
        if (series_values(series)[i] != series_values(series)[0])
            return FALSE;
    return series->values->len > 1;
}

/* A check passes only if every gate does, so only the rate of regressions is divided among them. */
ErrorRates error_rates_of_gate(guint gates, RoundsKind kind)
{
    double share = kind == ROUNDS_ORDINARY_ALONE ? 1 : 0.5;
    return (ErrorRates){
        .pass = WRONG_PASS * share,
        .regression = WRONG_REGRESSION / 2 / gates * share,
        .betting_on_pass = kind == ROUNDS_SHARED ? BET_BOLDLY : BET_WARILY,
    };
}

SharedRounds comparison_shared_rounds(const Comparison *comparison)
{
    return (SharedRounds){.base = comparison->base->shared_ns, .arm = comparison->arm->shared_ns};
}

static gboolean has_shared_rounds(const Comparison *comparison)
{
    return comparison->paired && comparison->axis == AXIS_COMMAND &&
           g_str_equal(comparison->metric, METRIC_WALL) && comparison->base->shared_ns->len &&
           comparison->arm->shared_ns->len;
}

static Estimate median_ratio(const Search *search, const Comparison *comparison,
                             const Series *under, const Series *over)
{
    double alpha = search->alpha;
    RoundsKind kind = has_shared_rounds(comparison) ? ROUNDS_ORDINARY : ROUNDS_ORDINARY_ALONE;
    guint under_count = under->values->len, over_count = over->values->len;
    Estimate ratio;
    if (comparison->paired && search->gates)
        ratio = estimate_gated_ratio(series_values(under), series_values(over),
                                     MIN(under_count, over_count),
                                     error_rates_of_gate(search->gates, kind), search->limit);
    else if (comparison->paired)
        ratio = estimate_paired_ratio(series_values(under), series_values(over),
                                      MIN(under_count, over_count), alpha);
    else
        ratio = estimate_unpaired_ratio(series_values(under), under_count, series_values(over),
                                        over_count, alpha);
    /* A simulation that gives the same count twice has no noise to allow for. */
    if (g_str_equal(over->metric, METRIC_SIMULATED) && is_constant(under) && is_constant(over))
        ratio.low = ratio.high = ratio.value;
    return ratio;
}

/* A median is blind to a minority of slow starts, which a user still waits for. */
static void weigh_mean(Comparison *comparison, const Series *under, const Series *over,
                       double alpha)
{
    comparison->mean = estimate_mean_ratio(series_values(under), series_values(over),
                                           comparison->ratio.count, alpha * MEAN_ALPHA_SHARE);
    Verdict by_median = comparison->verdict;
    if (comparison->limit > 0)
        comparison->verdict =
            verdict_of_gate_with_mean(by_median, comparison->mean, comparison->limit);
    else
        comparison->verdict = verdict_of_change_with_mean(by_median, comparison->mean);
    comparison->by_mean = comparison->verdict != by_median;
}

/* A slow start counts in whichever kind of round it was seen. The allowance of one whole start is
 * for the noise of a few ordinary rounds on a busy host. */
static gboolean has_seen_slow_starts(const Comparison *comparison, const Series *under,
                                     const Series *over)
{
    gboolean demands_gain = comparison->limit > 0 && comparison->limit < 1;
    double limit = demands_gain ? comparison->limit : MAX(comparison->limit, 1 + PRECISION);
    double shared =
        excess_in_starts(comparison->base->shared_ns, comparison->arm->shared_ns, limit);
    return excess_in_starts(under->values, over->values, limit) + shared > 1;
}

/* Whether every ordinary round is far slower than the shared ones would have it. */
static gboolean is_contradicted(Estimate shared, const Series *under, const Series *over)
{
    gsize count = MIN(under->values->len, over->values->len);
    g_autofree double *ratios = paired_ratios(series_values(under), series_values(over), count);
    return select_rank(ratios, count, 0) > shared.value + CONTRADICTION;
}

static double width_of(Estimate estimate)
{
    return estimate.high - estimate.low;
}

/* Shared rounds speak where the ordinary ones have no verdict, or the same one less precisely. */
static gboolean prefers_shared(const Comparison *ordinary, const SharedJudgement *shared)
{
    if (ordinary->verdict == VERDICT_INCONCLUSIVE && shared->verdict != VERDICT_INCONCLUSIVE)
        return TRUE;
    if (ordinary->by_mean || ordinary->verdict != shared->verdict)
        return FALSE;
    return width_of(shared->ratio) < width_of(ordinary->ratio);
}

static gboolean finds_no_slowdown(Verdict verdict)
{
    return verdict == VERDICT_PASS || verdict == VERDICT_SAME;
}

static gboolean is_regression(SharedRounds rounds, double limit, ErrorRates rates)
{
    return shared_judge_gate(rounds, limit, rates).verdict == VERDICT_REGRESSION;
}

gboolean regression_hangs_on_causes(SharedRounds rounds, double limit, ErrorRates rates)
{
    SharedRounds explained = rounds;
    explained.is_explained = TRUE;
    return is_regression(explained, limit, rates) && !is_regression(rounds, limit, rates);
}

SharedJudgement judge_shared_gate(const Result *result, SharedRounds rounds, double limit,
                                  ErrorRates rates)
{
    rounds.is_explained =
        regression_hangs_on_causes(rounds, limit, rates) && growth_of_causes(result).low > limit;
    return shared_judge_gate(rounds, limit, rates);
}

static void weigh_shared_rounds(const Search *search, Comparison *comparison, const Series *under,
                                const Series *over)
{
    SharedRounds rounds = comparison_shared_rounds(comparison);
    ErrorRates rates = error_rates_of_gate(MAX(search->gates, 1), ROUNDS_SHARED);
    SharedJudgement shared = search->limit > 0
                                 ? judge_shared_gate(search->result, rounds, search->limit, rates)
                                 : shared_judge_change(rounds);
    gboolean has_slow_starts = has_seen_slow_starts(comparison, under, over);
    if (has_slow_starts && finds_no_slowdown(comparison->verdict)) {
        comparison->verdict = VERDICT_INCONCLUSIVE;
        comparison->by_mean = TRUE;
    }
    if (finds_no_slowdown(shared.verdict) &&
        (has_slow_starts || is_contradicted(shared.ratio, under, over)))
        return;
    if (!prefers_shared(comparison, &shared))
        return;
    comparison->ratio = shared.ratio;
    comparison->mean = shared.mean;
    comparison->verdict = shared.verdict;
    comparison->by_mean = shared.by_mean;
    comparison->is_shared = TRUE;
    double by_times = arm_level(comparison->arm, METRIC_WALL).value /
                      arm_level(comparison->base, METRIC_WALL).value;
    comparison->times_mislead = fabs(by_times - shared.ratio.value) > PUZZLING_GAP;
}

gboolean arm_pays_for_unused_deep_freeze(const Arm *arm)
{
    return arm->python && arm->strategy && !g_str_equal(arm->strategy, "stock") &&
           !g_str_equal(arm->strategy, "native") &&
           (g_str_has_prefix(arm->python, "3.11.") || g_str_has_prefix(arm->python, "3.12."));
}

static void add(const Search *search, const Arm *base, const Arm *arm, Axis axis)
{
    const Series *under = base ? arm_series(base, search->metric) : nullptr;
    const Series *over = arm_series(arm, search->metric);
    if (base == arm || !under || !over)
        return;
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){
        .base = base,
        .arm = arm,
        .axis = axis,
        .metric = over->metric,
        .paired = axis != AXIS_FILE && search->result->paired,
        .limit = search->limit,
        .is_unlike = axis == AXIS_PYTHON &&
                     arm_pays_for_unused_deep_freeze(base) != arm_pays_for_unused_deep_freeze(arm),
    };
    comparison->ratio = median_ratio(search, comparison, under, over);
    gboolean is_gate = search->limit > 0;
    if (is_gate)
        comparison->verdict = verdict_of_gate(comparison->ratio, search->limit);
    else
        comparison->verdict = verdict_of_change(comparison->ratio);
    if (comparison->paired && (is_gate || axis == AXIS_COMMAND))
        weigh_mean(comparison, under, over, search->alpha);
    if (has_shared_rounds(comparison))
        weigh_shared_rounds(search, comparison, under, over);
    g_ptr_array_add(search->found, comparison);
}

void comparison_add_difference(Comparison *comparison)
{
    if (!comparison->paired || comparison->is_shared)
        return;
    const Series *under = arm_series(comparison->base, comparison->metric);
    const Series *over = arm_series(comparison->arm, comparison->metric);
    comparison->difference = estimate_paired_difference(series_values(under), series_values(over),
                                                        comparison->ratio.count, DEFAULT_ALPHA);
}

static guint hash_of_cell(gconstpointer key)
{
    const Arm *arm = key;
    return g_str_hash(arm->scenario) * 31 + g_str_hash(arm->python);
}

static gboolean in_same_cell(gconstpointer left, gconstpointer right)
{
    const Arm *one = left, *other = right;
    return g_str_equal(one->scenario, other->scenario) && g_str_equal(one->python, other->python);
}

static guint hash_of_row(gconstpointer key)
{
    const Arm *arm = key;
    return g_str_hash(arm->scenario) * 31 + g_str_hash(arm->strategy);
}

static gboolean in_same_row(gconstpointer left, gconstpointer right)
{
    const Arm *one = left, *other = right;
    return g_str_equal(one->scenario, other->scenario) &&
           g_str_equal(one->strategy, other->strategy);
}

/* The base of a cell is the named strategy if it was measured, and otherwise the first that was.
 * That of a row is the first python. */
static void add_matrix(const Search *search)
{
    const char *named = search->result->base_strategy;
    g_autoptr(GHashTable) cells = g_hash_table_new(hash_of_cell, in_same_cell);
    g_autoptr(GHashTable) rows = g_hash_table_new(hash_of_row, in_same_row);
    g_autoptr(GPtrArray) arms = g_ptr_array_new();
    FOR_EACH (Arm, arm, search->result->arms) {
        if (arm->status != ARM_OK ||
            (search->scenario && !g_str_equal(search->scenario, arm->scenario)))
            continue;
        g_ptr_array_add(arms, arm);
        if (!g_hash_table_contains(cells, arm) || g_strcmp0(arm->strategy, named) == 0)
            g_hash_table_add(cells, arm);
        if (!g_hash_table_contains(rows, arm))
            g_hash_table_add(rows, arm);
    }
    FOR_EACH (const Arm, arm, arms) {
        add(search, g_hash_table_lookup(cells, arm), arm, AXIS_STRATEGY);
        add(search, g_hash_table_lookup(rows, arm), arm, AXIS_PYTHON);
    }
    gboolean has_stock = FALSE;
    FOR_EACH (const Comparison, each, search->found)
        has_stock |= each->axis == AXIS_PYTHON && g_str_equal(each->arm->strategy, "stock");
    FOR_EACH (Comparison, each, search->found)
        each->is_superseded = each->is_unlike && has_stock;
}

static void add_all(const Search *search)
{
    const Arm *first = search->result->arms->pdata[0];
    if (result_is_matrix(search->result)) {
        add_matrix(search);
        return;
    }
    const Arm *previous = nullptr;
    FOR_EACH (const Arm, arm, search->result->arms) {
        if (!search->result->advice)
            add(search, first, arm, AXIS_COMMAND);
        else if (arm->is_patched)
            add(search, previous, arm, AXIS_COMMAND);
        previous = arm;
    }
}

static Search search_for(const Result *result, const char *scenario, const char *metric)
{
    return (Search){
        .result = result,
        .scenario = scenario,
        .metric = metric ? metric : METRIC_WALL,
        .alpha = DEFAULT_ALPHA,
        .found = g_ptr_array_new_with_free_func(g_free),
    };
}

guint count_gates(const Result *result)
{
    guint compared_arms =
        result->gated_commands ? result->gated_commands : MAX(result->arms->len, 2) - 1;
    return named_list_length(result->gates) * compared_arms;
}

guint least_rounds_for_verdict(const Result *result)
{
    guint gates = count_gates(result);
    return gates ? bound_least_count(error_rates_of_gate(gates, ROUNDS_ORDINARY_ALONE).regression)
                 : interval_least_count(DEFAULT_ALPHA);
}

static GPtrArray *compare(const Result *result, const char *scenario, const char *metric)
{
    Search search = search_for(result, scenario, metric);
    g_autoptr(GPtrArray) groups = result_groups(result);
    FOR_EACH (const Result, group, groups)
        g_ptr_array_extend_and_steal(search.found, compare(group, scenario, metric));
    const GPtrArray *gates = result->gates->items;
    gboolean only_forbids = !gates->len && result_is_check(result);
    if (groups->len || (only_forbids && !metric))
        return search.found;
    if (metric || !gates->len) {
        add_all(&search);
        return search.found;
    }
    search.alpha = DEFAULT_ALPHA / count_gates(result);
    search.gates = result->one_sided ? count_gates(result) : 0;
    FOR_EACH (const Gate, gate, gates) {
        search.metric = gate->metric;
        search.limit = gate->limit;
        add_all(&search);
    }
    return search.found;
}

GPtrArray *compare_arms(const Result *result, const char *metric)
{
    return compare(result, nullptr, metric);
}

GPtrArray *compare_scenario(const Result *result, const char *scenario)
{
    return compare(result, scenario, nullptr);
}

GPtrArray *compare_files(const Result *base, const Result *result, const char *metric)
{
    Search search = search_for(result, nullptr, metric);
    g_auto(GStrv) base_names = result_series_names(base), names = result_series_names(result);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < base->arms->len; i++)
        g_hash_table_insert(by_name, base_names[i], base->arms->pdata[i]);
    for (guint i = 0; i < result->arms->len; i++)
        add(&search, g_hash_table_lookup(by_name, names[i]), result->arms->pdata[i], AXIS_FILE);
    return search.found;
}

Verdict verdict_of_gates(const Result *result, const GPtrArray *comparisons)
{
    FOR_EACH (const Arm, arm, result->arms)
        if (forbidden_any_loaded(arm->forbidden))
            return VERDICT_REGRESSION;
    gboolean all_pass = TRUE;
    FOR_EACH (const Comparison, comparison, comparisons) {
        if (comparison->verdict == VERDICT_REGRESSION)
            return VERDICT_REGRESSION;
        all_pass &= comparison->verdict == VERDICT_PASS;
    }
    gboolean has_judged = comparisons->len || result_forbids(result);
    gboolean misses_commands =
        result_has_failure(result) || (result->gated_commands && !result->complete);
    gboolean misses_gates = comparisons->len < named_list_length(result->gates);
    gboolean is_whole = has_judged && !misses_commands && !misses_gates;
    return all_pass && is_whole ? VERDICT_PASS : VERDICT_INCONCLUSIVE;
}

Verdict check_verdict(const Result *result)
{
    g_autoptr(GPtrArray) comparisons = compare_arms(result, nullptr);
    return verdict_of_gates(result, comparisons);
}
