/* What the kinds of advice work with: the commands, the user's code, and the patch so far. */
#pragma once

#include "../../subject/variant/own_code.h"
#include "../../subject/variant/verifier.h"
#include "../bench.h"

/* One of the user's commands. */
typedef struct {
    const char *name;
    Subject *subject;   /* watched; its launch is the one that changes are tried on */
    Profile *profile;   /* with the import graph; it belongs to the subject's arm */
    double start_ns;    /* 0 before the profile */
    GPtrArray *outputs; /* Output: what it prints unchanged */
    GHashTable *gone;   /* the names of the modules that the deferrals no longer load */

    Result *result; /* which own the above */
    GPtrArray *subjects;
} Given;

/* A piece of advice that edits the user's files. */
typedef struct {
    Advice *advice; /* belongs to the result */
    Given *given;   /* the command that is to gain most */
    GArray *edits;  /* Edit */
} Change;

typedef struct {
    Bench *bench;
    Result *result;
    GPtrArray *givens;
    OwnCode *code;
    Verifier *verifier;
    GPtrArray *changes; /* Change: all that were proposed; see their advice's standing */
} Adviser;

/* Watches and levels it. It is an error unless it works and runs CPython. */
Given *given_new(const char *text, const Settings *settings, GError **error);
void given_free(Given *given);
/* Call once its launch is final. */
gboolean given_profile(Given *given, Bench *bench, GError **error);
/* The median time, as a share of the start. */
double given_share(const Given *given, const GArray *ns);
/* The time of an activity, by round. Unref it. */
GArray *given_activity(const Given *given, Activity activity);

/* The advice is added to the result. */
Advice *adviser_add(Adviser *adviser, const char *kind, const char *where, const char *what,
                    const Given *given);
/* Takes the advice back, as not worth a word. */
void adviser_withdraw(Adviser *adviser, Advice *advice);
/* A change without edits yet, which belongs to the adviser. */
Change *adviser_propose(Adviser *adviser, Advice *advice, Given *given);
void change_free(Change *change);
/* The Edits of the first `count` changes, as far as they are in the patch. Unref it. */
GArray *adviser_edits(const Adviser *adviser, guint count);
/* The same as an overlay. Free it. */
NamedList *adviser_overlay(const Adviser *adviser, guint count, GError **error);
void adviser_announce(const Adviser *adviser, const char *step, const char *subject);

/* Gives the advice the saving of doing without `ns`, which is by round of the profile. */
void advice_estimate(Advice *advice, const Given *given, const GArray *ns);
