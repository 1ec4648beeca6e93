#include "check.h"

#include "../paths.h"
#include "text.h"

enum {
    MODULES_NAMED = 10
};

const char *check_outcome(const Analysis *analysis)
{
    if (result_has_failure(analysis->result))
        return "error";
    if (analysis->verdict == VERDICT_INCONCLUSIVE)
        return "undecided";
    return verdict_name(analysis->verdict);
}

const Arm *check_command(const Analysis *analysis)
{
    const GPtrArray *arms = analysis->result->arms;
    return arms->pdata[arms->len - 1];
}

static guint count_groups(const Analysis *analysis, const char *outcome)
{
    guint count = 0;
    FOR_EACH (const Analysis, group, analysis->groups)
        count += g_str_equal(check_outcome(group), outcome);
    return count;
}

char *check_headline(const Analysis *analysis)
{
    static const struct {
        const char *outcome, *one, *several;
    } kinds[] = {
        {"error", "could not be measured", "could not be measured"},
        {"regression", "fails", "fail"},
        {"undecided", "is undecided", "are undecided"},
        {"pass", "passes", "pass"},
    };
    guint all = analysis->result->gated_commands;
    gboolean has_gates = named_list_length(analysis->result->gates) > 0;
    if (analysis->verdict == VERDICT_PASS && has_gates)
        return g_strdup_printf("Pass: each of the %u commands passes.", all);
    if (analysis->verdict == VERDICT_PASS)
        return g_strdup_printf(
            "Pass: none of the %u commands loads a forbidden module. Time was not checked.", all);
    GString *text = g_string_new(check_outcome(analysis));
    text->str[0] = g_ascii_toupper(text->str[0]);
    g_string_append_printf(text, ": of %u commands", all);
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        guint count = count_groups(analysis, kinds[i].outcome);
        if (count)
            g_string_append_printf(text, ", %u %s", count,
                                   count == 1 ? kinds[i].one : kinds[i].several);
    }
    if (analysis->groups->len < all)
        g_string_append_printf(text, ", %u did not run", all - analysis->groups->len);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

static char *name_chain(const Arm *arm, const Forbidden *forbidden)
{
    g_autofree char *command = text_of_command(arm);
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "Forbidden: %s loads %s", command, forbidden->name);
    const char *separator = ". ";
    FOR_EACH (const ChainLink, link, forbidden->chain) {
        if (link->where)
            g_string_append_printf(text, "%s%s imports %s", separator, link->where, link->module);
        else
            g_string_append_printf(text, "%s%s is loaded at no known line", separator,
                                   link->module);
        separator = ", then ";
    }
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

void check_conclude_loaded(const Analysis *analysis, GPtrArray *sentences)
{
    FOR_EACH (const Arm, arm, analysis->result->arms) {
        if (!arm->forbidden)
            continue;
        FOR_EACH (const Forbidden, forbidden, arm->forbidden)
            if (forbidden->chain->len)
                g_ptr_array_add(sentences, name_chain(arm, forbidden));
    }
}

void check_conclude_new(const Analysis *analysis, GPtrArray *sentences)
{
    FOR_EACH (const Arm, arm, analysis->result->arms) {
        g_autofree char *command = arm->is_new ? text_of_command(arm) : nullptr;
        if (command)
            g_ptr_array_add(
                sentences,
                g_strdup_printf("%s is new and fails in the base, so its time is not compared.",
                                command));
    }
}

void check_conclude_unloaded(const Analysis *analysis, GPtrArray *sentences)
{
    const Arm *arm = check_command(analysis);
    if (analysis->groups->len || !arm->forbidden || arm->status != ARM_OK ||
        forbidden_any_loaded(arm->forbidden))
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const Forbidden, forbidden, arm->forbidden)
        g_ptr_array_add(names, forbidden->name);
    g_autofree char *command = text_of_command(arm), *listed = name_some(names, MODULES_NAMED);
    const char *opening = named_list_length(analysis->result->gates) ? "" : "Pass: ";
    g_ptr_array_add(sentences, g_strdup_printf("%s%s loads no forbidden module (%s).", opening,
                                               command, listed));
}
