/* The search along one path of commits. It knows them only by position, so that tests can give it
 * a history of their own. Changes are logarithms of ratios. */
#pragma once

#include "../../analysis/glance.h"

typedef enum {
    TRIED_YES,
    TRIED_NO,   /* of a glance: the newer commit cannot be measured */
    TRIED_STOP, /* the search is to end */
} Tried;

/* Each function is given `state`. */
typedef struct {
    void *state;
    Tried (*glance)(void *state, guint old, guint new, Glance *glance);
    /* Whether it is a step, by fresh samples. Any commits between the two cannot be measured. */
    Tried (*confirm)(void *state, guint old, guint new);

    guint count;          /* of commits, both ends included */
    const bool *suspects; /* by position: it changes a file that is known to have grown slower */
    double size;          /* a range that adds less is not searched */
} Path;

typedef struct {
    gboolean is_finished;
    gboolean has_creep;
} Searched;

/* `whole` is the change from the first commit to the last. */
Searched search_path(const Path *path, Glance whole);
