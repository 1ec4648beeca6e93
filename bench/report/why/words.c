#include "why.h"

#include "../../../drivers/activity_names.h"
#include "../../../drivers/phase_names.h"

#include <math.h>

const char *why_label(const Part *part)
{
    Phase phase = part->kind == PART_PHASE ? phase_by_name(part->name) : PHASE_COUNT;
    if (phase < PHASE_COUNT)
        return phase_words(phase)->label;
    Activity activity = activity_by_name(part->kind == PART_ACTIVITY ? part->name : nullptr);
    return activity ? activity_words(activity)->label : part->name;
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
    return g_strconcat(low, " to ", high, nullptr);
}

char *why_size_text(double ns)
{
    double ms = fabs(ns) / 1e6;
    int decimals = (ms < 20) + (ms < 1);
    return g_strdup_printf("%.*f", decimals, ms);
}

char *why_count_text(double count, const char *plural)
{
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "%.0f", fabs(count));
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    gboolean is_one = g_str_equal(text->str, "1");
    g_string_append_printf(text, " %s", plural);
    if (is_one && g_str_has_suffix(plural, "ies"))
        g_string_append_c(g_string_truncate(text, text->len - 3), 'y');
    else if (is_one && g_str_has_suffix(plural, "s"))
        g_string_truncate(text, text->len - (g_str_has_suffix(plural, "sses") ? 2 : 1));
    return g_string_free(text, FALSE);
}

char *why_versions_text(const Why *why, const Part *distribution)
{
    const char *old = why_version(why, distribution, 0), *new = why_version(why, distribution, 1);
    if (old && new && !g_str_equal(old, new))
        return g_strconcat(old, " to ", new, nullptr);
    if (old)
        return g_strdup(old);
    return g_strdup(new ? new : "");
}
