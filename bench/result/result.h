/* The result model: raw samples, and where they came from. It holds no summaries.
 * docs/results.md describes the file. A Result owns its arms, and an Arm all that it points to. */
#pragma once

#include "../common.h"

enum {
    RESULT_VERSION = 1,
    MAX_ARMS = 1000,
    MAX_ROUNDS = 1000000,
    MAX_METRICS = 100,
    MAX_RESULT_BYTES = 512 << 20,
};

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
} ArmStatus;

extern const char *const arm_status_names[3];

typedef struct {
    char *metric;
    GArray *values; /* gint64; the position is the round */
} Series;

typedef struct {
    char *name;
    /* All three are set in an arm of the matrix, and NULL in one that is a command. */
    char *python, *scenario, *strategy;
    ArmStatus status;
    char *reason;
    GStrv command;
    GStrv environment; /* KEY=VALUE, only what startbench set */
    gboolean inherits_environment;
    char *directory; /* NULL for the current one */
    json_t *facts;   /* every other key of the file's arm: modules, linkage, … */
    GPtrArray *series;
} Arm;

typedef struct {
    json_t *facts; /* every key of the file but format, version and arms */
    GPtrArray *arms;
} Result;

Result *result_new(void);
void result_free(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

Arm *result_add_arm(Result *result, const char *name);
/* An arm with no samples that runs the same command as `model`. */
Arm *result_add_same_command(Result *result, const Arm *model);
/* Adds a warning about the measurement, unless the result has it already. */
G_GNUC_PRINTF(2, 3) void result_add_note(Result *result, const char *format, ...);
/* Sets facts[section][key] to `value`, which is stolen. */
void result_set_fact(Result *result, const char *section, const char *key, json_t *value);
/* FALSE for samples that were not taken in shared rounds, such as hyperfine's. */
gboolean result_is_paired(const Result *result);
gboolean result_has_failure(const Result *result);
/* The stable name of each arm, with " #2" after one that is repeated. Free it. */
GStrv result_series_names(const Result *result);

/* NULL if the metric was not measured. */
const Series *arm_series(const Arm *arm, const char *metric);
guint arm_rounds(const Arm *arm);
void arm_add_value(Arm *arm, const char *metric, gint64 value);
void arm_drop_metric(Arm *arm, const char *metric);
/* Also drops the samples, so that none enters a ratio. */
void arm_set_aside(Arm *arm, ArmStatus status, const char *reason);
/* The arm's name without the patch release, to match it across results. Free it. */
char *arm_stable_name(const Arm *arm);

static inline const gint64 *series_values(const Series *series)
{
    return (const gint64 *)(void *)series->values->data;
}

/* read.c. In what the first two return, an arm is ok exactly if it has samples. */

/* Errors begin with the path. */
Result *result_read(const char *path, GError **error);
/* `text` must end in a NUL, which `length` leaves out. */
Result *result_parse(const char *text, gsize length, GError **error);
/* Takes `root` apart. It may be a plan: a result with no samples yet. */
Result *result_from_json(json_t *root, GError **error);

/* write.c. Returns the file's text; free it. */
char *result_to_text(const Result *result);
