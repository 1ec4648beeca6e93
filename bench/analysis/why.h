/* Where the time of one profiled arm goes, or where the difference between two comes from.
 * Each figure is a median of paired rounds. Medians do not add up, so each breakdown states its
 * remainder. A Why points into its result. */
#pragma once

#include "../result/result.h"
#include "../stats/interval.h"

typedef enum {
    PART_PHASE,
    PART_MODULE,
    PART_FUNCTION,
    PART_KINDS,
} PartKind;

extern const char *const part_kind_names[PART_KINDS];

/* Times are in ns. With one arm, only side 0 is set. */
typedef struct {
    const char *name;
    const GArray *times[2];      /* by round; NULL on a side that lacks the part */
    const ProfilePart *entry[2]; /* likewise; but NULL for the whole and outside_modules */
    double ns[2];
    /* Side 1 less side 0; or with one arm, its time. All parts share one error rate. */
    Estimate amount;
    gboolean significant;
} Part;

typedef struct {
    GPtrArray *parts;  /* in the order in which they happen */
    GPtrArray *ranked; /* the significant ones, largest first */
    double remainder_ns;
} Breakdown;

typedef struct {
    const Arm *arm[2];
    int sides;
    gboolean seeks_growth;  /* it follows a failed gate, and only a part that grew is a cause */
    Part whole;             /* from the samples without the probe, if there are any */
    Part outside_modules;   /* counts towards the breakdown by module */
    Estimate probe_cost[2]; /* as a ratio; its count is 0 without those samples */
    Breakdown by[PART_KINDS];
    double function_scale; /* takes out what perf's sampling added */
} Why;

/* NULL unless the result has one or two arms, all with a profile. */
Why *why_new(const Result *result);
void why_free(Why *why);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Why, why_free)

/* The stopping rule of `why`. */
gboolean why_is_settled(const Result *result, const char *scenario);
/* That of the search for causes after a failed gate. */
gboolean why_has_found_module(const Result *result, const char *scenario);

/* The median of one step of a module, or a negative number if it had no such step. */
double why_step_ns(const Part *module, int side, const char *name);
/* The import that was under way when a module's began, or NULL. */
const char *why_module_parent(const Part *module, int side);
/* As in an arm's "modules"; or "main", "failed" or "unknown". NULL on a side that lacks it. */
const char *why_module_arrival(const Why *why, const Part *module, int side);
/* The function in a group whose own amount is largest in the group's direction, or NULL. */
const char *why_leading_function(const Why *why, const Part *group, double *ns);
