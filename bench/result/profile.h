/* An arm's profile: where the time of each round went. docs/results.md describes it.
 *
 * Every GArray here holds a gint64 of nanoseconds for each round. Where a part's ends early, the
 * part took no time in the remaining rounds. A Profile owns all that it points to, and names must
 * be valid UTF-8. */
#pragma once

#include "names.h"

/* A phase, a module, a step of a module's import, or a group of C functions. */
typedef struct {
    char *name;
    GArray *ns;           /* of a module: the sum of its steps */
    char *parent;         /* of a module: the import that was under way, or NULL */
    NamedList *steps;     /* of a module: ProfilePart; otherwise NULL */
    NamedList *functions; /* of a group: ProfileFunction; NULL if it has none */
} ProfilePart;

typedef struct {
    char *name;
    gint64 mean_ns; /* in one start */
} ProfileFunction;

typedef struct {
    char *category, *name;
    gint64 start_ns, end_ns; /* from the launch */
    guint thread;            /* from 0, in order of appearance */
} ProfileSpan;

typedef struct {
    GArray *plain_ns;  /* wall time without the probe */
    GArray *probed_ns; /* and with it */
    NamedList *phases; /* ProfilePart; they add up to probed_ns */
    NamedList *modules;
    GArray *outside_modules_ns; /* what the modules leave of probed_ns */

    gboolean is_abreast; /* the samples of a round ran at once, each on a core of its own */

    /* One probed sample in full. `spans` holds ProfileSpan, and is NULL until one is kept. */
    gint64 sample_wall_ns;
    GPtrArray *spans;

    /* From further rounds under perf; empty without them. */
    GArray *sampled_ns;
    NamedList *groups; /* ProfilePart */
} Profile;

Profile *profile_new(void);
/* `profile` may be NULL. */
void profile_free(Profile *profile);

/* An empty list, for times_add. Unref it. */
GArray *times_new(void);
/* Adds `ns` to position `round`, after filling the list up to there with zeros. */
void times_add(GArray *times, gsize round, gint64 ns);

static inline gint64 times_at(const GArray *times, gsize round)
{
    return round < times->len ? g_array_index(times, gint64, round) : 0;
}

/* These find the part, or else add an empty one. A module keeps the first parent that it is given,
 * which may be NULL. */
ProfilePart *profile_phase(Profile *profile, const char *name);
ProfilePart *profile_module(Profile *profile, const char *name, const char *parent);
ProfilePart *profile_step(ProfilePart *module, const char *name);
ProfilePart *profile_group(Profile *profile, const char *name);
ProfileFunction *profile_function(ProfilePart *group, const char *name);

/* Adds to one step of a module, and to the module's own time. */
void profile_add_step(ProfilePart *module, const char *step, gsize round, gint64 ns);

/* Forgets the sample that was kept, for one that has no spans yet. */
void profile_begin_sample(Profile *profile, gint64 wall_ns);
/* Copies `span` and its strings. */
void profile_add_span(Profile *profile, const ProfileSpan *span);
