/* The result model: raw samples, and where they came from. It holds no summaries.
 * docs/results.md describes the file. A Result owns all that it points to. A text that is not
 * known is nullptr, and a list is never nullptr. */
#pragma once

#include "advice.h"
#include "bisection.h"
#include "finding.h"

enum {
    RESULT_VERSION = 1,
    MAX_ARMS = 1000,
    MAX_ROUNDS = 1000000,
    MAX_METRICS = 100,
    MAX_SERIES = 400, /* of one arm: a driver has each event for each phase too */
    MAX_RESULT_BYTES = 512 << 20,
    NO_SEED = -1,
};

typedef enum {
    FLAG_UNKNOWN,
    FLAG_FALSE,
    FLAG_TRUE,
} Flag;

static inline Flag flag_of(gboolean value)
{
    return value ? FLAG_TRUE : FLAG_FALSE;
}

typedef struct {
    char *cpu;
    gint64 cpus; /* 0 if unknown */
    char *machine;
    char *kernel;
    Flag is_virtual;
} Host;

/* How an interpreter was built. */
typedef struct {
    char *name; /* the `python` of its arms */
    char *executable, *implementation, *version, *abi, *compiler;
    char *linkage; /* "shared" or "static" */
    Flag pgo, lto, debug;
} Build;

typedef enum {
    STOP_SETTLED,
    STOP_ROUNDS,
    STOP_BUDGET,
    STOP_INTERRUPT,
    STOP_FAILURE,
    STOP_REASONS,
} StopReason;

extern const char *const stop_reason_names[STOP_REASONS];

/* How the arms of one scenario were sampled. */
typedef struct {
    char *name; /* their scenario, or "commands" */
    gboolean pinned;
    StopReason stopped;
} Sampling;

typedef struct {
    char *metric;
    double limit; /* as a ratio, such as 1.02 */
} Gate;

typedef struct Result {
    GPtrArray *arms;
    GPtrArray *findings;

    char *verb;
    char *startbench; /* the version that measured */
    char *created;    /* ISO 8601 */
    Host host;
    NamedList *labels; /* NamedText */

    gint64 seed;       /* or NO_SEED */
    gboolean complete; /* FALSE after an interrupt */
    gboolean paired;   /* FALSE for samples that shared no rounds, such as hyperfine's */
    gboolean cold;
    /* Its gates are judged by one-sided bounds. Those of older results are judged by the interval
     * that ended their sampling. */
    gboolean one_sided;
    guint gated_commands; /* that share a check's error rate, if there are several; otherwise 0 */
    int expected_exit;
    gboolean input;         /* the programs read a file as stdin */
    gboolean tty;           /* their output went to a terminal */
    NamedList *sampling;    /* Sampling */
    NamedList *gates;       /* Gate */
    NamedList *counters;    /* NamedText: each counted event's scope */
    NamedList *unavailable; /* NamedText: why an event could not be counted */

    GPtrArray *advice;    /* Advice; nullptr unless the result is that of `advise` */
    Bisection *bisection; /* likewise of `bisect` */

    /* Of a matrix. */
    NamedList *builds;    /* Build */
    NamedList *scenarios; /* NamedText: each one's description */
    char *base_strategy;
    gint64 cache_entries_made;
} Result;

/* It starts complete and paired. */
Result *result_new();
void result_free(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

Arm *result_add_arm(Result *result, const char *name);
/* A Build with only its name, which must be new. The caller fills it with strings to be freed. */
Build *result_add_build(Result *result, const char *name);
/* A result with empty arms of the same names, for rounds whose failure is to cost no sample. */
Result *result_of_stand_ins(const GPtrArray *arms);
/* Moves the arms of `from`, and copies how they were sampled. */
void result_take_arms(Result *result, Result *from);
/* Makes `advice` an empty list. */
void result_begin_advice(Result *result);
/* Replaces any earlier limit of that metric. */
void result_set_gate(Result *result, const char *metric, double limit);
/* With the way in which they are judged. */
void result_copy_gates(Result *result, const Result *from);
/* In these two, `scenario` is nullptr for commands. The second returns nullptr before sampling. */
void result_set_sampling(Result *result, const char *scenario, gboolean pinned, StopReason stopped);
const Sampling *result_sampling(const Result *result, const char *scenario);

/* Adds a finding with the given strings as its values, unless the result has it already. */
#define result_add_finding(result, code, ...)                                                      \
    result_add_finding_of(result, code, (const char *const[]){__VA_ARGS__ __VA_OPT__(, ) nullptr})
void result_add_finding_of(Result *result, FindingCode code, const char *const *values);
/* The first with that code, or nullptr. */
const Finding *result_find_finding(const Result *result, FindingCode code);

/* Whether the arms are pythons, scenarios and strategies, rather than commands. */
gboolean result_is_matrix(const Result *result);
/* Whether any arm has forbidden modules, loaded or not. */
gboolean result_forbids(const Result *result);
/* Whether it has a verdict: by gates, or by forbidden modules. */
gboolean result_is_check(const Result *result);
/* Of a check of several commands, a Result for each group of arms; otherwise none. They share all
 * but their list of arms with `result`, and only the array frees them. Unref it. */
GPtrArray *result_groups(const Result *result);
gboolean result_has_failure(const Result *result);
/* nullptr if no arm has failed. */
const Arm *result_first_failure(const Result *result);
/* The stable name of each arm, with " #2" after one that is repeated. Free it. */
GStrv result_series_names(const Result *result);

/* read.c. In what these return, an arm is ok exactly if it has samples. */

/* Errors begin with the path. */
Result *result_read(const char *path, GError **error);
/* The same, for a page that gets published: home folders become ~ throughout. */
Result *result_read_without_homes(const char *path, GError **error);
/* `text` must end in a NUL, which `length` leaves out. */
Result *result_parse(const char *text, gsize length, GError **error);

/* write.c. Returns the file's text; free it. */
char *result_to_text(const Result *result);
