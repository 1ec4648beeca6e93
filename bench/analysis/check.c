#include "check.h"

static gboolean loads_forbidden(const Result *result)
{
    FOR_EACH (const Arm, arm, result->arms)
        if (forbidden_any_loaded(arm->forbidden))
            return TRUE;
    return FALSE;
}

static gboolean are_all_new(const Result *result)
{
    FOR_EACH (const Arm, arm, result->arms)
        if (!arm->is_new)
            return FALSE;
    return TRUE;
}

gboolean check_needs_times(const Result *result)
{
    return named_list_length(result->gates) && !are_all_new(result) && !loads_forbidden(result);
}

static gboolean is_whole(const Result *result, const GPtrArray *comparisons)
{
    if (result_has_failure(result) || (result->gated_commands && !result->complete))
        return FALSE;
    if (check_needs_times(result))
        return comparisons->len >= named_list_length(result->gates);
    return result_forbids(result) || are_all_new(result);
}

Verdict verdict_of_gates(const Result *result, const GPtrArray *comparisons)
{
    if (loads_forbidden(result))
        return VERDICT_REGRESSION;
    gboolean all_pass = TRUE;
    FOR_EACH (const Comparison, comparison, comparisons) {
        if (comparison->verdict == VERDICT_REGRESSION)
            return VERDICT_REGRESSION;
        all_pass &= comparison->verdict == VERDICT_PASS;
    }
    return all_pass && is_whole(result, comparisons) ? VERDICT_PASS : VERDICT_INCONCLUSIVE;
}

Verdict check_verdict(const Result *result)
{
    g_autoptr(GPtrArray) comparisons = compare_arms(result, nullptr);
    return verdict_of_gates(result, comparisons);
}
