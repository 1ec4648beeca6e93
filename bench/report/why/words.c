#include "why.h"

#include "../../../drivers/phase_names.h"

enum {
    CAUSES_NAMED = 3
};

const char *why_label(PartKind kind, const Part *part)
{
    if (kind != PART_PHASE)
        return part->name;
    Phase phase = phase_by_name(part->name);
    return phase < PHASE_COUNT ? phase_words(phase)->label : part->name;
}

char *why_amount_text(const Why *why, double ns)
{
    return g_strdup_printf(why->sides == 2 ? "%+.2f" : "%.2f", ns / 1e6);
}

char *why_interval_text(const Why *why, Estimate amount)
{
    if (!estimate_is_bounded(amount))
        return g_strdup("too few rounds");
    g_autofree char *low = why_amount_text(why, amount.low);
    g_autofree char *high = why_amount_text(why, amount.high);
    return g_strconcat(low, " to ", high, NULL);
}

static void name_causes(const Why *why, PartKind kind, GPtrArray *sentences)
{
    const GPtrArray *ranked = why->by[kind].ranked;
    if (!ranked->len)
        return;
    GString *text = g_string_new(NULL);
    g_string_printf(
        text, why->sides == 2 ? "Top causes by %s:" : "Most time by %s:", part_kind_names[kind]);
    for (guint i = 0; i < MIN(ranked->len, CAUSES_NAMED); i++) {
        const Part *part = ranked->pdata[i];
        g_autofree char *amount = why_amount_text(why, part->amount.value);
        g_string_append_printf(text, "%s %s (%s ms)", i ? "," : "", why_label(kind, part), amount);
    }
    g_ptr_array_add(sentences, g_string_free(g_string_append_c(text, '.'), FALSE));
}

void why_conclude(const Why *why, GPtrArray *sentences)
{
    guint before = sentences->len;
    for (PartKind kind = 0; kind < PART_KINDS; kind++)
        name_causes(why, kind, sentences);
    if (sentences->len > before)
        return;
    if (why->seeks_growth)
        g_ptr_array_add(
            sentences,
            g_strdup_printf(
                "No single cause stood out in %zu rounds; 'startbench why' looks for longer.",
                why->whole.amount.count));
    else
        g_ptr_array_add(sentences, g_strdup("No phase or module differs by more than noise."));
}
