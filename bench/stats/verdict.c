#include "verdict.h"

const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {"inconclusive", "same", "slower",
                                        "faster",       "pass", "regression"};
    return names[verdict];
}

Verdict verdict_of_change(Estimate ratio)
{
    if (ratio.low >= 1 - PRECISION && ratio.high <= 1 + PRECISION)
        return VERDICT_SAME;
    if (ratio.low > 1)
        return VERDICT_SLOWER;
    return ratio.high < 1 ? VERDICT_FASTER : VERDICT_INCONCLUSIVE;
}

Verdict verdict_of_gate(Estimate ratio, double limit)
{
    if (ratio.high <= limit)
        return VERDICT_PASS;
    return ratio.low > limit ? VERDICT_REGRESSION : VERDICT_INCONCLUSIVE;
}

gboolean change_is_settled(Estimate ratio)
{
    return verdict_of_change(ratio) != VERDICT_INCONCLUSIVE &&
           ratio.high - ratio.low <= 2 * PRECISION * ratio.value;
}
