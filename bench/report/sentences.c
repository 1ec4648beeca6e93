#include "sentences.h"

#include "../analysis/modules.h"
#include "advice.h"
#include "blame.h"
#include "check.h"
#include "stages.h"
#include "text.h"
#include "why/why.h"

#include <math.h>

enum {
    ARMS_NAMED = 4,
    MODULES_NAMED = 20,
};

char *strategy_label(const Arm *arm)
{
    return g_strconcat(arm->strategy, arm->emulation ? " (emulated)" : "", nullptr);
}

/* "is 21.3% slower than BASE (+20.4% to +22.1%)" */
static char *predicate(const Comparison *comparison, const char *base)
{
    g_autofree char *interval = text_of_interval(comparison->ratio);
    double ratio = comparison->ratio.value;
    gboolean timed = g_str_equal(comparison->metric, METRIC_WALL);
    g_autofree char *what =
        timed ? g_strdup("") : g_strconcat(" in ", text_of_metric(comparison->metric), nullptr);
    if (comparison->verdict == VERDICT_SAME)
        return g_strdup_printf("is within 1%% of %s%s (%s)", base, what, interval);
    if (comparison->verdict == VERDICT_INCONCLUSIVE)
        return g_strdup_printf("cannot yet be told from %s%s (%s)", base, what, interval);
    if (ratio >= 2 && isfinite(ratio))
        return g_strdup_printf("takes %.2f times as %s as %s%s (%s)", ratio,
                               timed ? "long" : "much", base, what, interval);
    return g_strdup_printf("takes %.1f%% %s than %s%s (%s)", fabs(ratio - 1) * 100,
                           ratio > 1 ? (timed ? "longer" : "more") : (timed ? "less time" : "less"),
                           base, what, interval);
}

/* Versions are summed up by each scenario's first strategy. */
static void conclude_pythons(const Analysis *analysis, GPtrArray *sentences)
{
    const Arm *last = nullptr;
    FOR_EACH (const Comparison, each, analysis->comparisons) {
        const Arm *arm = each->arm;
        if (each->axis != AXIS_PYTHON || each->is_superseded ||
            (last && g_str_equal(last->scenario, arm->scenario) &&
             g_str_equal(last->python, arm->python)))
            continue;
        last = arm;
        g_autofree char *says = predicate(each, each->base->python);
        g_autofree char *strategy = strategy_label(arm);
        g_ptr_array_add(sentences, g_strdup_printf("On %s under %s, %s %s.", arm->scenario,
                                                   strategy, arm->python, says));
        if (analysis->stages && analysis->stages->arm[1] == arm && !analysis->selection.metric)
            stages_conclude(analysis->stages, sentences);
    }
}

/* They are then the answer, and the strategies a detail. */
static gboolean compares_pythons(const Analysis *analysis)
{
    FOR_EACH (const Comparison, each, analysis->comparisons)
        if (each->axis == AXIS_PYTHON)
            return TRUE;
    return FALSE;
}

static void explain_unlike(const GPtrArray *comparisons, GPtrArray *sentences)
{
    FOR_EACH (const Comparison, each, comparisons) {
        if (!each->is_unlike)
            continue;
        gboolean base_pays = arm_pays_for_unused_deep_freeze(each->base);
        const char *paying = (base_pays ? each->base : each->arm)->python,
                   *other = (base_pays ? each->arm : each->base)->python;
        g_ptr_array_add(
            sentences,
            g_strdup_printf("Only stock compares %s with %s: every driver on %s also pays for that "
                            "interpreter's own deep-freeze, and does not use it.",
                            paying, other, paying));
        return;
    }
}

static void conclude_strategy(const Comparison *best, GPtrArray *sentences)
{
    g_autofree char *base = strategy_label(best->base), *strategy = strategy_label(best->arm);
    g_autofree char *says = predicate(best, base);
    g_ptr_array_add(sentences, g_strdup_printf("On %s with %s, %s %s.", best->arm->scenario,
                                               best->arm->python, strategy, says));
}

/* Strategies are summed up by the one that does best against their base. */
static void conclude_strategies(const GPtrArray *comparisons, GPtrArray *sentences)
{
    const Comparison *best = nullptr;
    FOR_EACH (const Comparison, each, comparisons) {
        if (each->axis != AXIS_STRATEGY)
            continue;
        if (best && best->base != each->base)
            conclude_strategy(g_steal_pointer(&best), sentences);
        if (!best || each->ratio.value < best->ratio.value)
            best = each;
    }
    if (best)
        conclude_strategy(best, sentences);
}

/* A mean can have one bound before it has the other. */
static char *bounds_of_mean(Estimate ratio)
{
    double low = (ratio.low - 1) * 100, high = (ratio.high - 1) * 100;
    if (estimate_is_bounded(ratio))
        return g_strdup_printf("%+.1f%% to %+.1f%%", low, high);
    if (isfinite(low))
        return g_strdup_printf("at least %+.1f%%", low);
    if (isfinite(high))
        return g_strdup_printf("at most %+.1f%%", high);
    return g_strdup("too few rounds for an interval");
}

/* "the mean time changed by +18.0% (+9.0% to +27.0%), while the median changed by +0.1%" */
static char *mean_beside_median(const Comparison *comparison)
{
    const char *metric = text_of_metric(comparison->metric);
    Estimate mean = comparison->mean.ratio;
    g_autofree char *median = text_of_ratio(comparison->ratio.value);
    if (!isfinite(mean.value))
        return g_strdup_printf("the mean %s rose from zero, while the median changed by %s", metric,
                               median);
    g_autofree char *bounds = bounds_of_mean(mean);
    return g_strdup_printf("the mean %s changed by %+.1f%% (%s), while the median changed by %s",
                           metric, (mean.value - 1) * 100, bounds, median);
}

/* Why the mean and the median disagree, ending in ": "; or nothing, if they hardly do. */
static const char *cause_of_mean(const Comparison *comparison)
{
    gboolean timed = g_str_equal(comparison->metric, METRIC_WALL);
    double gap = comparison->mean.ratio.value / comparison->ratio.value - 1;
    if (gap > PRECISION)
        return timed ? "some starts are far slower: " : "some starts take far more: ";
    if (gap < -PRECISION)
        return timed ? "some starts of the base are far slower: "
                     : "some starts of the base take far more: ";
    return "";
}

static char *conclude_gate_by_mean(const Comparison *gate)
{
    g_autofree char *figures = mean_beside_median(gate);
    g_autofree char *limit = text_of_ratio(gate->limit);
    if (gate->verdict == VERDICT_REGRESSION)
        return g_strdup_printf("Regression: %s%s. The limit is %s.", cause_of_mean(gate), figures,
                               limit);
    return g_strdup_printf("Undecided: %s%s. More rounds would show whether the mean is within "
                           "the limit of %s.",
                           cause_of_mean(gate), figures, limit);
}

static char *conclude_gate(const Comparison *gate)
{
    if (gate->by_mean)
        return conclude_gate_by_mean(gate);
    g_autofree char *change = text_of_ratio(gate->ratio.value), *limit = text_of_ratio(gate->limit);
    g_autofree char *interval = text_of_interval(gate->ratio);
    const char *opening = "Undecided", *relation = "which does not settle";
    if (gate->verdict != VERDICT_INCONCLUSIVE) {
        opening = gate->verdict == VERDICT_PASS ? "Pass" : "Regression";
        relation = gate->verdict == VERDICT_PASS ? "within" : "over";
    }
    if (gate->limit < 1 && gate->verdict == VERDICT_REGRESSION && gate->ratio.low <= 1)
        return g_strdup_printf("Too little gain: %s changed by %s (%s), short of the limit of %s.",
                               text_of_metric(gate->metric), change, interval, limit);
    const char *hint = gate->verdict == VERDICT_INCONCLUSIVE ? " A longer --budget may." : "";
    return g_strdup_printf("%s: %s changed by %s (%s), %s the limit of %s.%s", opening,
                           text_of_metric(gate->metric), change, interval, relation, limit, hint);
}

static const char *relation_by_mean(const Comparison *comparison)
{
    gboolean timed = g_str_equal(comparison->metric, METRIC_WALL);
    if (comparison->verdict == VERDICT_SLOWER)
        return timed ? "takes longer than" : "takes more than";
    if (comparison->verdict == VERDICT_FASTER)
        return timed ? "takes less time than" : "takes less than";
    return "cannot yet be told from";
}

static char *conclude_command(const Comparison *comparison)
{
    g_autofree char *name = text_of_command(comparison->arm),
                    *base = text_of_command(comparison->base);
    if (comparison->by_mean) {
        g_autofree char *figures = mean_beside_median(comparison);
        return g_strdup_printf("%s %s %s: %s%s.", name, relation_by_mean(comparison), base,
                               cause_of_mean(comparison), figures);
    }
    g_autofree char *says = predicate(comparison, base);
    return g_strdup_printf("%s %s.", name, says);
}

/* A part is measured far more exactly than the whole, so it may be certain where that is not. */
static char *conclude_whole(const Comparison *comparison)
{
    g_autofree char *change = text_of_ratio(comparison->ratio.value);
    g_autofree char *interval = text_of_interval(comparison->ratio);
    if (comparison->by_mean)
        return conclude_command(comparison);
    return g_strdup_printf("The whole start changed by %s (%s).", change, interval);
}

static void list_modules(const char *opening, const Arm *with, const Arm *without,
                         GPtrArray *sentences)
{
    g_autoptr(GPtrArray) names = modules_only_in(with, without);
    if (!names->len)
        return;
    GString *text = g_string_new(opening);
    for (guint i = 0; i < MIN(names->len, MODULES_NAMED); i++) {
        const char *name = names->pdata[i], *importer = module_importer(with, name);
        g_string_append_printf(text, "%s %s", i ? "," : ":", name);
        if (importer)
            g_string_append_printf(text, " (by %s)", importer);
    }
    if (names->len > MODULES_NAMED)
        g_string_append_printf(text, " and %u more", names->len - MODULES_NAMED);
    g_ptr_array_add(sentences, g_string_free(g_string_append_c(text, '.'), FALSE));
}

static void conclude_modules(const Analysis *analysis, GPtrArray *sentences)
{
    /* The imports that brought them say more. */
    if (analysis->why && analysis->why->by[PART_IMPORT].ranked->len)
        return;
    gboolean has_several = analysis->result->arms->len > 2 || analysis->result->gated_commands;
    const Arm *last = nullptr;
    FOR_EACH (const Comparison, each, analysis->comparisons) {
        if (each->axis != AXIS_COMMAND || each->arm == last)
            continue;
        last = each->arm;
        g_autofree char *name = text_of_command(each->arm);
        g_autofree char *where = has_several ? g_strconcat(" in ", name, nullptr) : g_strdup("");
        g_autofree char *added = g_strconcat("Modules added", where, nullptr);
        g_autofree char *removed = g_strconcat("Modules removed", where, nullptr);
        list_modules(added, each->arm, each->base, sentences);
        list_modules(removed, each->base, each->arm, sentences);
    }
}

static void name_shared_rounds(const Analysis *analysis, GPtrArray *sentences)
{
    FOR_EACH (const Comparison, each, analysis->comparisons) {
        if (!each->is_shared)
            continue;
        if (analysis->groups->len) {
            g_ptr_array_add(
                sentences, g_strdup("Some changes are from rounds in which the sides shared a CPU. "
                                    "Their times are rougher: each is from a few starts alone."));
            return;
        }
        guint alone = arm_rounds(each->arm);
        char *sentence = g_strdup_printf("The change is from %zu rounds in which the commands "
                                         "shared a CPU. %s is rougher: it is "
                                         "from %u %s alone.",
                                         each->ratio.count,
                                         each->times_mislead ? "The base's time" : "Each time",
                                         alone, alone == 1 ? "start" : "starts");
        g_ptr_array_add(sentences, sentence);
    }
}

static void conclude_alone(const Analysis *analysis, GPtrArray *sentences)
{
    const GPtrArray *arms = analysis->result->arms;
    if (arms->len != 1 || analysis->selection.metric || result_is_check(analysis->result))
        return;
    Estimate level = analysis_median(analysis, arms->pdata[0], METRIC_WALL);
    g_autofree char *name = text_of_command(arms->pdata[0]);
    g_autofree char *time = text_of_value(METRIC_WALL, level.value);
    if (level.count)
        g_ptr_array_add(sentences, g_strdup_printf("%s takes %s.", name, time));
}

static void conclude_comparisons(const Analysis *analysis, GPtrArray *sentences)
{
    const GPtrArray *comparisons = analysis->comparisons;
    const Why *why = analysis->selection.metric ? nullptr : analysis->why;
    check_conclude_loaded(analysis, sentences);
    gboolean causes_lead = why && why->answer.ranked->len && !why->seeks_growth;
    if (causes_lead)
        why_conclude(why, sentences);
    conclude_pythons(analysis, sentences);
    explain_unlike(comparisons, sentences);
    if (!compares_pythons(analysis))
        conclude_strategies(comparisons, sentences);
    FOR_EACH (const Comparison, each, comparisons) {
        if (each->axis != AXIS_COMMAND)
            continue;
        if (each->limit > 0)
            g_ptr_array_add(sentences, conclude_gate(each));
        else
            g_ptr_array_add(sentences, causes_lead ? conclude_whole(each) : conclude_command(each));
    }
    if (why && !causes_lead)
        why_conclude(why, sentences);
    if (!why && !comparisons->len)
        conclude_alone(analysis, sentences);
    check_conclude_unloaded(analysis, sentences);
}

/* The table has the figures of those that pass. */
static void conclude_groups(const Analysis *analysis, GPtrArray *sentences)
{
    g_ptr_array_add(sentences, check_headline(analysis));
    FOR_EACH (const Analysis, group, analysis->groups) {
        guint first = sentences->len;
        if (group->verdict != VERDICT_PASS)
            conclude_comparisons(group, sentences);
        if (sentences->len == first || forbidden_any_loaded(check_command(group)->forbidden))
            continue;
        g_autofree char *name = text_of_command(check_command(group)),
                        *said = sentences->pdata[first];
        sentences->pdata[first] = g_strdup_printf("%s: %s", name, said);
    }
}

void sentences_of_answer(const Analysis *analysis, GPtrArray *sentences)
{
    if (analysis->savings && !analysis->selection.metric) {
        advice_conclude(analysis, sentences);
        return;
    }
    if (analysis->blame && !analysis->selection.metric) {
        blame_conclude(analysis, sentences);
        return;
    }
    if (analysis->groups->len && !analysis->selection.metric)
        conclude_groups(analysis, sentences);
    else
        conclude_comparisons(analysis, sentences);
    check_conclude_new(analysis, sentences);
    if (!analysis->result->complete)
        g_ptr_array_add(sentences, g_strdup("This result is incomplete: it was interrupted."));
}

void sentences_of_details(const Analysis *analysis, GPtrArray *sentences)
{
    const Result *result = analysis->result;
    const GPtrArray *comparisons = analysis->comparisons;
    if (analysis->blame) {
        blame_details(analysis, sentences);
        return;
    }
    if (compares_pythons(analysis))
        conclude_strategies(comparisons, sentences);
    FOR_EACH (const Analysis, group, analysis->groups)
        conclude_modules(group, sentences);
    if (!analysis->groups->len && !analysis->savings)
        conclude_modules(analysis, sentences);
    name_shared_rounds(analysis, sentences);
    if (!result->paired && comparisons->len)
        g_ptr_array_add(sentences, g_strdup("These samples are unpaired, so the intervals leave "
                                            "out the drift between one command and the next."));
}

void sentences_conclude(const Analysis *analysis, GPtrArray *sentences)
{
    sentences_of_answer(analysis, sentences);
    if (analysis->savings && !analysis->selection.metric)
        advice_list(analysis, sentences);
    sentences_of_details(analysis, sentences);
}

char *sentence_of_hosts(const Across *across)
{
    if (!across->host)
        return nullptr;
    return g_strdup_printf("These results get no verdict against each other, because their hosts "
                           "differ: the base ran on %s, and the other on %s. Measure both on one "
                           "host with 'startbench compare'.",
                           across->base_host, across->host);
}

static char *explain(const Result *result, guint first, gboolean *explained)
{
    const Arm *arm = result->arms->pdata[first];
    GString *text = g_string_new(arm->status == ARM_FAILED ? "Failed: " : "Skipped: ");
    guint count = 0;
    for (guint i = first; i < result->arms->len; i++) {
        const Arm *other = result->arms->pdata[i];
        if (other->status != arm->status || g_strcmp0(other->reason, arm->reason) != 0)
            continue;
        explained[i] = TRUE;
        g_autofree char *name = text_shortened(other->name, LONGEST_NAME);
        if (count++ < ARMS_NAMED)
            g_string_append_printf(text, "%s%s", count > 1 ? ", " : "", name);
    }
    if (count > ARMS_NAMED)
        g_string_append_printf(text, " and %u more", count - ARMS_NAMED);
    g_string_append_printf(text, ": %s", arm->reason ? arm->reason : "no reason was recorded");
    return g_string_free(text, FALSE);
}

void sentences_of_missing_arms(const Result *result, GPtrArray *sentences)
{
    g_autofree gboolean *explained = g_new0(gboolean, result->arms->len);
    for (guint i = 0; i < result->arms->len; i++)
        if (((const Arm *)result->arms->pdata[i])->status != ARM_OK && !explained[i])
            g_ptr_array_add(sentences, explain(result, i, explained));
}

void sentences_of_warnings(const Result *result, GPtrArray *sentences)
{
    FOR_EACH (const Finding, finding, result->findings)
        g_ptr_array_add(sentences, finding_sentence(finding));
}
