/* What there is to say about a part of a Why, beyond its size. Texts belong to the result. */
#pragma once

#include "why.h"

enum {
    LINES_NAMED = 3
};

typedef struct {
    const char *unit; /* of the calls that matter most, or nullptr */
    double calls;     /* in one start; of two arms, how many more the second makes */
    /* The lines with most of it, in order; nullptr past the last. */
    const char *lines[LINES_NAMED];
    guint line_count;
    /* The shares are of the part's amount. */
    double first_line_share;
    const char *folder; /* whose listing has most of it, or nullptr */
    gint64 entries;
    double exit_share;
} ActivityDetail;

ActivityDetail why_activity(const Why *why, const Part *activity);

typedef struct {
    const char *where;
    const char *process;   /* nullptr in the main one */
    gboolean is_from_site; /* a .pth or .start file asked */
    guint modules;         /* that it loaded */
    char *mostly;          /* the other package that has most of its time, or nullptr; free it */
} ImportDetail;

ImportDetail why_import(const Why *why, const Part *import);

/* The largest import that both arms make, but from different files. `name` is nullptr if none is
 * large. */
typedef struct {
    const char *name, *before, *after;
} MovedImport;

MovedImport why_moved_import(const Why *why);

/* The import that has most of a distribution's amount, or nullptr. */
const Part *why_leading_import(const Why *why, const Part *distribution);
/* nullptr on a side that lacks it. */
const char *why_version(const Why *why, const Part *distribution, int side);

/* The median of one step of a module, or a negative number if it had no such step. */
double why_step_ns(const Part *module, int side, const char *name);
/* The step that has most of a module's amount, or nullptr. */
const char *why_leading_step(const Why *why, const Part *module);
/* The import that was under way when a module's began, or nullptr. */
const char *why_module_parent(const Part *module, int side);
/* As in an arm's "modules"; or "main", "failed" or "unknown". nullptr on a side that lacks it. */
const char *why_module_arrival(const Why *why, const Part *module, int side);
/* The function in a group whose own amount is largest in the group's direction, or nullptr. */
const char *why_leading_function(const Why *why, const Part *group, double *ns);
