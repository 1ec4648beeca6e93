/* A finding is something about a measurement that its reader should know: a code, with values.
 * A new one is a member of FindingCode and a row of the table in finding.c. */
#pragma once

#include "../common.h"

/* Each comment lists the values in order. */
typedef enum {
    FINDING_TEXT,                 /* a whole sentence, such as a note in a result file */
    FINDING_EVICTION_UNCONFIRMED, /* none */
    FINDING_NO_FUNCTIONS,         /* the cause */
    FINDING_COMPILES,             /* who; the modules; the command that compiles them */
    FINDING_BYTECODE_LEVELLED,    /* the same */
    FINDING_UNREAD_CHANGE,        /* the changed files */
    FINDING_CODES,
} FindingCode;

typedef struct {
    FindingCode code;
    GStrv values; /* valid UTF-8 */
} Finding;

/* Copies `values`, which end in NULL. Findings are published, so a value keeps only its first
 * line, and an error's message is safe to pass (message.h). */
Finding *finding_new(FindingCode code, const char *const *values);
void finding_free(Finding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finding, finding_free)

gboolean finding_equal(const Finding *one, const Finding *other);
/* A name that never changes, such as "no-functions". */
const char *finding_name(FindingCode code);
/* Free it. */
char *finding_sentence(const Finding *finding);
