#include "blame.h"

#include "../result/write.h"
#include "estimate_json.h"
#include "text.h"
#include "why/why.h"

enum {
    LONGEST_SUBJECT = 72,
    CAUSES_NAMED = 2,
    SKIPPED_NAMED = 3,
};

static char *change_text(Estimate ratio)
{
    g_autofree char *change = text_of_ratio(ratio.value), *interval = text_of_interval(ratio);
    return g_strdup_printf("%s (%s)", change, interval);
}

static char *ends_text(const Analysis *analysis)
{
    const Bisection *bisection = analysis->result->bisection;
    g_autofree char *total = change_text(analysis->blame->total);
    g_autofree char *commits = why_count_text((double)bisection->commits, "commits");
    return g_strdup_printf("%s over the %s of %.*s..%.*s", total, commits, SHORT_HASH,
                           bisection->good, SHORT_HASH, bisection->bad);
}

static char *name_charge(const Charge *charge)
{
    const Culprit *culprit = charge->culprit;
    g_autofree char *subject = text_shortened(culprit->subject, LONGEST_SUBJECT);
    g_autofree char *change = change_text(charge->ratio);
    GString *text = g_string_new(nullptr);
    if (culprit->skipped)
        g_string_printf(
            text,
            "%.*s..%.*s adds %s; the %" G_GINT64_FORMAT " between them could not be measured.",
            SHORT_HASH, culprit->before, SHORT_HASH, culprit->commit, change, culprit->skipped);
    else
        g_string_printf(text, "%.*s \"%s\" adds %s.", SHORT_HASH, culprit->commit, subject, change);
    if (culprit->merged_by)
        g_string_append_printf(text, " It was merged by %.*s.", SHORT_HASH, culprit->merged_by);
    g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func(g_free);
    if (charge->why && !charge->why->answer.ranked->len)
        g_string_append(text, " No single cause stood out.");
    else if (charge->why)
        why_conclude(charge->why, causes);
    for (guint i = 0; i < MIN(causes->len, CAUSES_NAMED); i++)
        g_string_append_printf(text, " %s", (char *)causes->pdata[i]);
    if (charge->is_undone)
        g_string_append(text, " A later commit seems to undo it, so it is not counted.");
    return g_string_free(text, FALSE);
}

static char *name_rest(const Analysis *analysis)
{
    const Bisection *bisection = analysis->result->bisection;
    g_autofree char *rest = text_of_ratio(analysis->blame->rest);
    g_autofree char *limit = text_of_ratio(analysis->blame->step);
    const char *subject = analysis->blame->charges->len ? "The other" : "All of the";
    if (!bisection->is_finished)
        return g_strdup("The search is not finished. Run the same command again to go on.");
    if (analysis->blame->rest < 1)
        return g_strdup_printf("%s made it faster: %s in all.",
                               analysis->blame->charges->len ? "Other commits" : "The commits",
                               rest);
    if (!bisection->has_creep)
        return g_strdup_printf("%s %s could not be laid to any commit.", subject, rest);
    return g_strdup_printf("%s %s is slow creep: it is spread over commits that each add less than "
                           "%s. A lower --max looks for those.",
                           subject, rest, limit);
}

static char *name_total(const Analysis *analysis)
{
    const Blame *blame = analysis->blame;
    g_autofree char *ends = ends_text(analysis), *limit = text_of_ratio(blame->limit);
    if (blame->of_ends == VERDICT_PASS)
        return g_strdup_printf(
            "There is no culprit: the start changed by %s, within the limit of %s.", ends, limit);
    if (blame->of_ends != VERDICT_REGRESSION)
        return g_strdup_printf(
            "Undecided: the start changed by %s, which does not settle the limit of %s.", ends,
            limit);
    if (blame->limit < 1)
        return g_strdup_printf("The start changed by %s, short of the %s that is demanded.", ends,
                               limit);
    guint steps = 0;
    FOR_EACH (const Charge, charge, blame->charges)
        steps += !charge->is_undone;
    if (!steps)
        return g_strdup_printf("No one commit explains the %s.", ends);
    g_autofree char *count = why_count_text(steps, "steps");
    const char *ending = steps == 1 ? "s" : "";
    if (blame->rest < 1)
        return g_strdup_printf("%s add%s more than the whole %s.", count, ending, ends);
    return g_strdup_printf("%s explain%s %.0f%% of the %s.", count, ending, 100 * blame->explained,
                           ends);
}

void blame_conclude(const Analysis *analysis, GPtrArray *sentences)
{
    const Blame *blame = analysis->blame;
    gboolean is_finished = analysis->result->bisection->is_finished;
    if (!blame->total.count)
        return;
    if (is_finished || blame->charges->len || blame->of_ends != VERDICT_REGRESSION) {
        g_ptr_array_add(sentences, name_total(analysis));
    } else {
        g_autofree char *ends = ends_text(analysis);
        g_ptr_array_add(sentences, g_strdup_printf("The start changed by %s.", ends));
    }
    FOR_EACH (const Charge, charge, blame->charges)
        g_ptr_array_add(sentences, name_charge(charge));
    if (blame->of_ends == VERDICT_REGRESSION && (blame->rest != 1 || !is_finished))
        g_ptr_array_add(sentences, name_rest(analysis));
}

void blame_details(const Analysis *analysis, GPtrArray *sentences)
{
    const GPtrArray *skipped = analysis->result->bisection->skipped;
    for (guint i = 0; i < MIN(skipped->len, SKIPPED_NAMED); i++) {
        const Skipped *each = skipped->pdata[i];
        g_ptr_array_add(
            sentences, g_strdup_printf("Skipped %.*s: %s", SHORT_HASH, each->commit, each->reason));
    }
    if (skipped->len > SKIPPED_NAMED)
        g_ptr_array_add(sentences, g_strdup_printf("Skipped %u more, which --json lists.",
                                                   skipped->len - SKIPPED_NAMED));
}

static json_t *charge_to_json(const Charge *charge)
{
    json_t *object = culprit_texts_to_json(charge->culprit);
    json_set_estimate(object, "ratio", charge->ratio);
    json_set_boolean(object, "undone", charge->is_undone);
    json_object_set_new(object, "causes",
                        charge->why ? why_causes_to_json(charge->why) : json_array());
    return object;
}

void blame_summarize(const Analysis *analysis, json_t *summary)
{
    const Bisection *bisection = analysis->result->bisection;
    json_t *culprits = json_array(), *ranges = json_array(), *skipped = json_array();
    FOR_EACH (const Charge, charge, analysis->blame->charges)
        json_array_append_new(charge->culprit->skipped ? ranges : culprits, charge_to_json(charge));
    FOR_EACH (const Skipped, each, bisection->skipped)
        json_array_append_new(skipped, json_text(each->commit));
    json_t *facts = bisection_facts_to_json(bisection);
    json_set_real(facts, "explained", analysis->blame->explained);
    json_set_real(facts, "rest", analysis->blame->rest);
    json_object_update_new(summary, json_pack("{so so so so}", "culprits", culprits, "ranges",
                                              ranges, "skipped", skipped, "bisection", facts));
}
