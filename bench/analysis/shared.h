/* What rounds on a shared CPU say. Their noise is small, but they bend a change by a part of its
 * size, so every bound here is widened by a margin for that. docs/method.md has the measurements.
 */
#pragma once

#include "../result/result.h"
#include "../stats/bound.h"
#include "../stats/verdict.h"

/* The own times of two arms, as gint64. Both lists have at least one. */
typedef struct {
    const GArray *base, *arm;
    /* The change is known to lie in work that sharing bends little (growth.h), so the margin for a
     * regression is narrower. */
    gboolean is_explained;
} SharedRounds;

typedef struct {
    Estimate ratio;
    MeanRatio mean;
    Verdict verdict;
    gboolean by_mean; /* the mean withholds the median's verdict */
} SharedJudgement;

/* `limit` is a ratio, such as 1.02. */
SharedJudgement shared_judge_gate(SharedRounds rounds, double limit, ErrorRates rates);
SharedJudgement shared_judge_change(SharedRounds rounds);
/* Whether the change is known as precisely as it needs to be, or as the margin lets it be. */
gboolean shared_change_is_precise(SharedRounds rounds);

/* Whether every round shows so large a change that ordinary rounds will tell its size better. */
gboolean shared_change_is_large(SharedRounds rounds, double size);
/* Whether the change is too near the limit for more shared rounds to decide. */
gboolean shared_change_is_near(SharedRounds rounds, double limit);
/* Whether some starts were slower than the usual one and the limit allow, by a whole start in all.
 */
gboolean shared_has_slow_starts(SharedRounds rounds, double limit);
/* By how many of the base's starts the arm's total time exceeds what the limit allows. */
double excess_in_starts(const GArray *base, const GArray *arm, double limit);
