/* What `bisect` found between the two commits that are a result's arms. It owns all that it points
 * to. Commits are full hashes. */
#pragma once

#include "../common.h"

struct Result;

/* A slowdown between two commits, with nothing between them that could be measured. */
typedef struct {
    char *commit, *subject;
    char *before;          /* its parent, unless commits were skipped */
    gint64 skipped;        /* how many lie between them */
    char *merged_by;       /* the merge that brought it from a branch, or nullptr */
    struct Result *result; /* the gate that confirmed it */
} Culprit;

typedef struct {
    char *commit, *reason;
} Skipped;

typedef struct {
    char *good, *bad;
    gint64 commits; /* on the way from one to the other */
    gint64 comparisons;
    gboolean is_finished;
    gboolean has_creep; /* a range was slower, though neither of its halves was by enough */
    GPtrArray *culprits, *skipped;
} Bisection;

Bisection *bisection_new(const char *good, const char *bad);
void bisection_free(Bisection *bisection);
/* Copies its texts, and takes its result. */
void bisection_add_culprit(Bisection *bisection, Culprit culprit);
/* Keeps the first line of `reason`. */
void bisection_add_skipped(Bisection *bisection, const char *commit, const char *reason);
/* Whether it is a culprit, or merged one. */
gboolean bisection_charges(const Bisection *bisection, const char *commit);
