/* What every experiment measures with: the user's settings, the counters and the random order.
 * An experiment adds subjects to a result, levels them, and calls bench_measure. */
#pragma once

#include "../measure/instruments/counters.h"
#include "../measure/runner.h"
#include "../subject/subject.h"

typedef struct {
    guint rounds;    /* a fixed count; or 0 to leave it to the experiment */
    double budget_s; /* a strict limit; or 0 to leave it to the experiment */
    int cpu;         /* a number, CPU_AUTO or CPU_NONE */
    guint32 seed;
    const char *const *events; /* to count beside the usual ones; or nullptr */
    Conditions conditions;
    Progress progress;                  /* or nullptr */
    void (*announce)(const char *step); /* of one that takes long, such as a build; or nullptr */
} Settings;

typedef struct {
    Settings settings;
    Pinning cpus; /* those that the settings allow; nothing is pinned through it */
    Counters *counters;
    GRand *random;
} Bench;

/* Checks the settings, and runs nothing. What they point to must outlive the bench. */
Bench *bench_new(const Settings *settings, GError **error);
void bench_free(Bench *bench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bench, bench_free)

/* The experiment's own rule, or what --rounds and --budget make of it. */
StoppingRule settings_apply(const Settings *settings, StoppingRule defaults);

typedef struct {
    const char *scenario; /* of the subjects; nullptr where they are commands */
    StoppingRule rule;
    gboolean probed; /* each round also runs each subject under the probe, for its profile */
    gboolean cold;
    gboolean may_share; /* only the ratio matters, so shared rounds may settle it (sharing.h) */
    /* Optional: the stopping rule of those rounds, which are then kept however large the change. */
    gboolean (*has_shared_enough)(const Result *result, const char *scenario);
} Measurement;

/* Times subjects that have been watched (level_subjects, or a proof) side by side. It levels
 * the page cache, warms up, samples, and fails any subject whose code changed meanwhile. */
gboolean bench_measure(Bench *bench, Result *result, GPtrArray *subjects,
                       const Measurement *measurement, GError **error);

/* Stores the conditions and the counters in the result, as bench_measure does. */
void bench_describe(const Bench *bench, Result *result);

/* For further rounds with other instruments. It pins them if bench_measure would. Free it. */
Runner *bench_runner(Bench *bench, const GPtrArray *subjects, GError **error);
