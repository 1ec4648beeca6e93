/* One change that `advise` tried or weighed, with the samples behind its saving. It owns all that
 * it points to. Its texts are published, and hold nothing that the program printed. */
#pragma once

#include "arm.h"

typedef enum {
    STANDING_IN_PATCH,
    STANDING_BY_HAND, /* it pays, but is left to the user */
    STANDING_BOUND,   /* no change, but the most that a kind of change could save */
    STANDING_DROPPED,
    STANDINGS,
} AdviceStanding;

extern const char *const standing_names[STANDINGS];

typedef struct {
    char *kind, *where;
    char *what;    /* a sentence */
    char *risk;    /* sentences, or nullptr */
    char *remedy;  /* a command, or nullptr */
    char *reason;  /* for which it was dropped, or nullptr */
    char *command; /* the one that its saving is of */
    GStrv lines;   /* of all statements that it changes, or nullptr */
    AdviceStanding standing;
    gboolean is_estimated; /* `after` is `before` less the parts of a profile that would go */
    /* Paired samples, without the change and with it. Both are nullptr if there are none. */
    Arm *before, *after;
} Advice;

/* Copies the texts. */
Advice *advice_new(const char *kind, const char *where, const char *what, const char *command);
void advice_free(Advice *advice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Advice, advice_free)

/* Keeps only the first line of `message`. */
void advice_drop(Advice *advice, const char *message);
