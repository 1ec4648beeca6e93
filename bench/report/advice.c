#include "advice.h"

#include "../result/write.h"
#include "estimate_json.h"
#include "text.h"
#include "why/why.h"

enum {
    INDENT = 4
};

static const char *const headings[STANDINGS] = {
    [STANDING_IN_PATCH] = "In the patch",
    [STANDING_BY_HAND] = "Left to you",
    [STANDING_BOUND] = "The most that more could save",
    [STANDING_DROPPED] = "Tried and dropped",
};

static guint count_standing(const Analysis *analysis, AdviceStanding standing)
{
    guint count = 0;
    FOR_EACH (const Saving, saving, analysis->savings)
        count += saving->advice->standing == standing;
    return count;
}

static const char *first_command(const Analysis *analysis)
{
    return ((const Arm *)analysis->result->arms->pdata[0])->name;
}

static char *signed_ms(double ns)
{
    g_autofree char *size = why_size_text(ns);
    return g_strconcat(ns < 0 ? "-" : "", size, nullptr);
}

static char *amount_text(Estimate ns)
{
    g_autofree char *value = signed_ms(ns.value);
    if (!estimate_is_bounded(ns))
        return g_strdup_printf("%s ms", value);
    g_autofree char *low = signed_ms(ns.low), *high = signed_ms(ns.high);
    return g_strdup_printf("%s ms (%s to %s)", value, low, high);
}

/* "mytool/cli.py:19: saves 140 ms (138 to 143)" */
static char *title_of(const Analysis *analysis, const Saving *saving)
{
    const Advice *advice = saving->advice;
    if (advice->standing == STANDING_DROPPED || !saving->ratio.count)
        return g_strdup_printf("%s: %s", advice->where, advice->reason ? advice->reason : "");
    g_autofree char *amount = amount_text(saving->ns);
    GString *text = g_string_new(advice->where);
    if (advice->standing == STANDING_BOUND)
        g_string_append_printf(text, ": %s", amount);
    else
        g_string_append_printf(text, ": %s %s", advice->is_estimated ? "would save" : "saves",
                               amount);
    if (!g_str_equal(advice->command, first_command(analysis)))
        g_string_append_printf(text, " of '%s'", advice->command);
    if (advice->is_estimated)
        g_string_append(text, ", by the profile");
    return g_string_free(text, FALSE);
}

static char *together_text(const Comparison *comparison)
{
    Saving saving = saving_between(comparison->base, comparison->arm);
    g_autofree char *amount = amount_text(saving.ns);
    g_autofree char *start = why_size_text(arm_level(comparison->base, METRIC_WALL).value);
    g_autofree char *change = text_of_ratio(comparison->ratio.value);
    g_autofree char *interval = text_of_interval(comparison->ratio);
    return g_strdup_printf(
        "Together, the patch saves '%s' %s of %s ms: %s (%s), in %zu fresh rounds.",
        comparison->base->name, amount, start, change, interval, comparison->ratio.count);
}

static void conclude_by_hand(const Analysis *analysis, GPtrArray *sentences)
{
    FOR_EACH (const Saving, saving, analysis->savings) {
        if (saving->advice->standing != STANDING_BY_HAND)
            continue;
        g_autofree char *title = title_of(analysis, saving);
        g_ptr_array_add(sentences,
                        g_strdup_printf("%s. %s There is no patch.", title, saving->advice->what));
        return;
    }
    g_ptr_array_add(sentences,
                    g_strdup_printf("Nothing that was found is worth 1%% of the start of '%s', so "
                                    "there is no patch.",
                                    first_command(analysis)));
}

void advice_conclude(const Analysis *analysis, GPtrArray *sentences)
{
    guint count = count_standing(analysis, STANDING_IN_PATCH);
    if (!count || !analysis->comparisons->len) {
        conclude_by_hand(analysis, sentences);
        return;
    }
    g_autofree char *changes = why_count_text(count, "changes");
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "A patch of %s makes", changes);
    FOR_EACH (const Comparison, each, analysis->comparisons) {
        g_string_append_printf(text, "%s '%s' start %.2f times as fast",
                               each == analysis->comparisons->pdata[0] ? "" : ", and",
                               each->base->name, 1 / each->ratio.value);
    }
    g_ptr_array_add(sentences, g_string_free(g_string_append_c(text, '.'), FALSE));
}

void advice_list(const Analysis *analysis, GPtrArray *sentences)
{
    FOR_EACH (const Saving, saving, analysis->savings) {
        const Advice *advice = saving->advice;
        g_autofree char *title = title_of(analysis, saving);
        GString *text = g_string_new(nullptr);
        g_string_printf(text, "%s: %s. %s", headings[advice->standing], title, advice->what);
        if (advice->standing != STANDING_DROPPED && advice->risk)
            g_string_append_printf(text, " %s", advice->risk);
        if (advice->standing != STANDING_DROPPED && advice->remedy)
            g_string_append_printf(text, " Run: %s", advice->remedy);
        g_ptr_array_add(sentences, g_string_free(text, FALSE));
    }
    FOR_EACH (const Comparison, each, analysis->comparisons)
        g_ptr_array_add(sentences, together_text(each));
}

static void render_one(const Analysis *analysis, const Saving *saving, GString *out)
{
    const Advice *advice = saving->advice;
    g_autofree char *title = title_of(analysis, saving);
    text_append_wrapped(out, INDENT / 2, title);
    text_append_wrapped(out, INDENT, advice->what);
    if (advice->standing == STANDING_DROPPED)
        return;
    if (advice->risk) {
        g_autofree char *risk = g_strconcat("Risk: ", advice->risk, nullptr);
        text_append_wrapped(out, INDENT, risk);
    }
    /* On one line, so that it can be pasted. */
    if (advice->remedy) {
        g_autofree char *remedy = text_printable(advice->remedy);
        g_string_append_printf(out, "%*sRun: %s\n", INDENT, "", remedy);
    }
}

void advice_render(const Analysis *analysis, GString *out)
{
    for (AdviceStanding standing = 0; standing < STANDINGS; standing++) {
        if (!count_standing(analysis, standing))
            continue;
        g_string_append_printf(out, "%s\n", headings[standing]);
        FOR_EACH (const Saving, saving, analysis->savings)
            if (saving->advice->standing == standing)
                render_one(analysis, saving, out);
        g_string_append_c(out, '\n');
        if (standing != STANDING_IN_PATCH)
            continue;
        FOR_EACH (const Comparison, each, analysis->comparisons) {
            g_autofree char *together = together_text(each);
            text_append_wrapped(out, 0, together);
        }
        g_string_append_c(out, '\n');
    }
}

static json_t *saving_to_json(const Saving *saving)
{
    json_t *object = advice_texts_to_json(saving->advice);
    json_set_boolean(object, "in_patch", saving->advice->standing == STANDING_IN_PATCH);
    Estimate ns = saving->ns;
    if (ns.count)
        json_set_estimate(
            object, "saves_ms",
            (Estimate){.value = ns.value / 1e6, .low = ns.low / 1e6, .high = ns.high / 1e6});
    return object;
}

void advice_summarize(const Analysis *analysis, json_t *summary)
{
    static const char *const keys[STANDINGS] = {
        [STANDING_IN_PATCH] = "advice",
        [STANDING_BY_HAND] = "advice",
        [STANDING_BOUND] = "bounds",
        [STANDING_DROPPED] = "dropped",
    };
    for (AdviceStanding standing = 0; standing < STANDINGS; standing++)
        json_object_set_new(summary, keys[standing], json_array());
    FOR_EACH (const Saving, saving, analysis->savings)
        json_array_append_new(json_object_get(summary, keys[saving->advice->standing]),
                              saving_to_json(saving));
    if (!analysis->comparisons->len)
        return;
    json_t *together = json_object();
    json_set_estimate(together, "ratio", ((Comparison *)analysis->comparisons->pdata[0])->ratio);
    json_object_set_new(summary, "together", together);
}
