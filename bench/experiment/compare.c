#include "compare.h"

#include "../analysis/stopping.h"

enum {
    BUDGET_PER_COMMAND_S = 3,
    WANTED_ROUNDS = 20,
};

StoppingRule compare_rule(const Result *result, double budget_s)
{
    return (StoppingRule){
        .budget_s = budget_s,
        .least_rounds = least_rounds_for_verdict(result),
        .wanted_rounds = WANTED_ROUNDS,
        .is_settled = comparisons_are_settled,
    };
}

gboolean compare_run(Bench *bench, const Commands *commands, Result *result, GError **error)
{
    g_autoptr(GPtrArray) subjects = commands_prepare(commands, &bench->settings, result, error);
    if (!subjects)
        return FALSE;
    StoppingRule rule = compare_rule(result, BUDGET_PER_COMMAND_S * subjects->len);
    Measurement measurement = {.rule = settings_apply(&bench->settings, rule), .may_share = TRUE};
    return bench_measure(bench, result, subjects, &measurement, error);
}
