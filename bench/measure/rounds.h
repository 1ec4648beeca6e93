/* Shuffled, pinned, paired rounds. The arms of one scenario share rounds; so do all commands. */
#pragma once

#include "pinning.h"
#include "sampler.h"

typedef struct {
    guint rounds;     /* a fixed count; or 0 to stop when settled */
    double budget_s;  /* for all scenarios together; or 0 for none */
    guint min_rounds; /* taken even past the budget */
    double timeout_s;
    int cpu;
    guint32 seed;
    const char *const *events;
    gboolean probed; /* each round also runs each arm under the probe, for its profile */
    gboolean (*is_settled)(const Result *result, const char *scenario);
    /* After each round, with the share of the scenario's rounds or time that is used up. */
    void (*progress)(const char *scenario, guint round, double share);
} RoundsSettings;

typedef struct Rounds Rounds;

/* Checks the settings, and runs nothing. `settings` must outlive the Rounds. */
Rounds *rounds_new(RoundsSettings *settings, GError **error);
void rounds_free(Rounds *rounds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rounds, rounds_free)

const Counters *rounds_counters(const Rounds *rounds);

/* Samples every arm that is ok. One whose sample fails is set aside as failed. After an interrupt
 * the result holds the finished rounds, and its "complete" is false. */
void rounds_run(Rounds *rounds, Result *result);
