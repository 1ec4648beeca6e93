/* One part of a start, or of the difference between two, and whether it stands out from noise. */
#pragma once

#include "../stats/interval.h"
#include "account.h"

/* Times are in ns. With one arm, only side 0 is set. Each pointer is nullptr on a side that lacks
 * the part. */
typedef struct {
    PartKind kind;
    const char *name;
    const GArray *times[2];      /* by round */
    const ProfilePart *entry[2]; /* of a phase, a module or a group; for an import, its module */
    const Share *share[2];       /* of any other kind, and of every part of the answer */
    double ns[2];
    Estimate amount; /* side 1 less side 0; or with one arm, its time */
    gboolean significant;
} Part;

typedef struct {
    GPtrArray *parts;  /* in the order in which they happen */
    GPtrArray *ranked; /* the significant ones, largest first */
    double remainder_ns;
} Breakdown;

enum {
    /* Enough for the intervals of thousands of parts to share one error rate evenly. With fewer,
     * the sampling must not have stopped for what it saw, unless it seeks growth. */
    ROUNDS_FOR_EVEN_SHARES = 40,
    /* A gate takes fewer. With more, a small file could cost parts x rounds to analyse. */
    MOST_ROUNDS_FOR_GROWTH = 100,
};

typedef struct {
    int sides;
    gsize rounds;
    double scale;
    double alpha; /* the chance that any part is wrongly found to differ */
    gboolean seeks_growth;
} Test;

Breakdown breakdown_new();
void breakdown_clear(Breakdown *by);
/* These pair the items of two lists by name. `second` may be nullptr. */
void breakdown_add_entries(Breakdown *by, PartKind kind, const NamedList *first,
                           const NamedList *second);
/* Those of one kind, or with PART_KINDS all. */
void breakdown_add_shares(Breakdown *by, PartKind kind, const NamedList *first,
                          const NamedList *second);
/* Estimates every part, and what they leave of `whole_ns`. */
void breakdown_estimate(Breakdown *by, const Test *test, double whole_ns);
/* Call once the parts' `significant` is final. */
void breakdown_rank(Breakdown *by);

/* A part that stands alone, with an error rate of its own. */
Part part_of_times(const GArray *first, const GArray *second, int sides, gsize rounds);
/* Rounds past the list's end count as zero. */
double times_median(const GArray *times, gsize rounds);
/* `count` values, with zeros past the list's end. `times` may be nullptr. Free it. */
double *times_as_doubles(const GArray *times, double scale, gsize count);
/* The side on which the part is larger, and which therefore has it. */
int part_larger_side(const Part *part);
