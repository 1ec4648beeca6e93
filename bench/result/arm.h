/* One thing that is measured, with its samples. An Arm owns all that it points to. */
#pragma once

#include "forbidden.h"
#include "names.h"
#include "profile.h"

#define METRIC_WALL "wall_ns"
#define METRIC_USER "user_ns"
#define METRIC_SYSTEM "system_ns"
#define METRIC_PEAK_RSS "peak_rss_bytes"
#define METRIC_MINOR_FAULTS "minor_faults"
#define METRIC_MAJOR_FAULTS "major_faults"
#define METRIC_VOLUNTARY_SWITCHES "voluntary_switches"
#define METRIC_INVOLUNTARY_SWITCHES "involuntary_switches"
#define METRIC_READ "read_bytes"
#define METRIC_SIMULATED "simulated_instructions"
/* A driver's phases are the metrics phase_NAME_ns and phase_NAME_faults, in order. */
#define METRIC_PHASE_PREFIX "phase_"

typedef enum {
    ARM_OK,
    ARM_SKIPPED,
    ARM_FAILED,
    ARM_STATUSES,
} ArmStatus;

extern const char *const arm_status_names[ARM_STATUSES];

/* How a driver reaches the interpreter. */
typedef enum {
    LINKAGE_NONE, /* the arm is not a driver; its name is nullptr */
    LINKAGE_SHARED,
    LINKAGE_PRELOAD,
    LINKAGES,
} Linkage;

extern const char *const linkage_names[LINKAGES];

typedef struct {
    char *metric;
    GArray *values; /* gint64; the position is the round */
} Series;

typedef struct {
    char *name;
    char *arrival;  /* "source", "pyc", "frozen" and so on; nullptr if its import failed */
    char *importer; /* the module or .pth file that asked for it, or nullptr */
} Module;

/* What is evicted from the page cache before each cold start. */
typedef struct {
    gint64 files; /* 0 in an arm that starts warm */
    gint64 bytes;
    gint64 stuck_bytes; /* those that stayed in memory in a trial */
} Eviction;

typedef struct {
    char *name;
    /* These three are set in an arm of the matrix, and nullptr in one that is a command. */
    char *python, *scenario, *strategy;
    char *python_series; /* the version without its patch release, or nullptr */

    ArmStatus status;
    char *reason; /* one line, which is stored and published */
    /* What the failed program printed, or nullptr. It may hold a secret, so it goes to stderr and
     * nowhere else. */
    char *output;

    GStrv command;
    GStrv environment; /* KEY=VALUE, only what startbench set */
    gboolean inherits_environment;
    char *directory; /* nullptr for the current one */
    Linkage linkage;
    gboolean emulation;
    gboolean is_patched; /* it is the arm before it, with the patch of `advise` */
    gboolean is_new;     /* a command that the change has brought, and that fails in the base */
    guint group;         /* in a check of several commands, the position of its own */
    Eviction cold;

    NamedList *modules;   /* Module, in the order of import; nullptr if they were not recorded */
    GPtrArray *forbidden; /* Forbidden; nullptr unless --forbid applied to it */
    GPtrArray *series;
    /* gint64: its own time in each round in which it shared a CPU with its rival. That is longer
     * than a start alone, and good only for ratios. */
    GArray *shared_ns;
    Profile *profile; /* or nullptr */
} Arm;

/* For result_add_arm and result_free. */
Arm *arm_new(const char *name);
void arm_free(Arm *arm);

/* nullptr if the metric was not measured. */
const Series *arm_series(const Arm *arm, const char *metric);
guint arm_rounds(const Arm *arm);
void arm_add_value(Arm *arm, const char *metric, gint64 value);
void arm_drop_metric(Arm *arm, const char *metric);

/* The first line of `message` becomes the reason, and the rest the output (message.h). */
void arm_set_reason(Arm *arm, const char *message);
/* Sets the status and the reason, and drops the samples, so that none enters a ratio. */
void arm_set_aside(Arm *arm, ArmStatus status, const char *message);

/* Makes `modules` an empty list: they are recorded, and none is known yet. */
void arm_reset_modules(Arm *arm);
/* Adds a module, or updates it. An `arrival` or `importer` that is nullptr changes nothing. */
void arm_add_module(Arm *arm, const char *name, const char *arrival, const char *importer);
/* The profile, which is first made if there is none. */
Profile *arm_profile(Arm *arm);

/* The arm's name without the patch release, to match it across results. Free it. */
char *arm_stable_name(const Arm *arm);

static inline const gint64 *series_values(const Series *series)
{
    return (const gint64 *)(void *)series->values->data;
}

/* The metric of an event's count within one phase. Free it. */
char *metric_of_phase_count(const char *phase, const char *event);
