/* An arm's profile: where the time of each round went. docs/results.md describes it.
 *
 * Every GArray here holds a gint64 of nanoseconds for each round. Where a part's ends early, the
 * part took no time in the remaining rounds. A Profile owns all that it points to, and names must
 * be valid UTF-8. */
#pragma once

#include "names.h"

#define MAIN_MODULE "__main__"
/* As a distribution. */
#define STANDARD_LIBRARY "Python"
/* A module of any Python process but the one that lasted longest is named "json in real.py". */
#define IN_PROCESS " in "
/* The collections that fell within a module. They are stored as a step, but are not its time. */
#define STEP_OF_GARBAGE "collect"

/* A phase, a module, a step of a module's import, or a group of C functions. */
typedef struct {
    char *name;
    GArray *ns;           /* of a module: the sum of its steps, but for garbage */
    char *parent;         /* of a module: the import that was under way, or nullptr */
    NamedList *steps;     /* of a module: ProfilePart; otherwise nullptr */
    NamedList *functions; /* of a group: ProfileFunction; nullptr if it has none */

    /* Of a module. Each text is nullptr where it is not known. */
    char *where;     /* the line that first asked for it, such as "mytool/cli.py:19" */
    char *requested; /* what that line asked for: a.b, for both a and a.b */
    char *distribution;
    gboolean is_own;          /* its code is the user's */
    gboolean is_asked_by_own; /* that line is the user's, or in a .pth or .start file */
    gboolean is_namespace;    /* a package without code, which distributions may share */
    gboolean has_failed;
} ProfilePart;

/* Any text may be nullptr, but a site has either a module or a phase. */
typedef struct {
    const char *module, *phase;
    const char *activity, *unit; /* see drivers/activity_names.h */
    const char *line;
    const char *line_id; /* the same for a line that has moved within its file */
    const char *folder;  /* that was listed */
} SiteKey;

/* A part of a module's time for which an activity or a line is known; or of the time that is no
 * module's, all of which is in some site. */
typedef struct {
    char *name; /* made of the key */
    SiteKey key;
    GArray *ns;
    gint64 calls;   /* in all rounds together */
    gint64 entries; /* in the folder */
} ProfileSite;

/* A request for a module, which may have been loaded already. */
typedef struct {
    char *name; /* made of the rest */
    char *from; /* the import that was under way; nullptr for the interpreter itself */
    char *to;
    char *where; /* or nullptr */
    char *via;   /* the dependency's module whose function that line called, or nullptr */
    gboolean is_own;
} ProfileEdge;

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
    NamedList *sites;           /* ProfileSite */
    NamedList *edges;           /* ProfileEdge, from one untimed run */
    NamedList *versions;        /* NamedText, of each distribution */
    GStringChunk *strings;      /* of the sites' keys */

    gboolean is_abreast; /* the samples of a round ran at once, each on a core of its own */

    /* One probed sample in full. `spans` holds ProfileSpan, and is nullptr until one is kept. */
    gint64 sample_wall_ns;
    GPtrArray *spans;

    /* From further rounds under perf; empty without them. */
    GArray *sampled_ns;
    NamedList *groups; /* ProfilePart */
} Profile;

Profile *profile_new();
/* `profile` may be nullptr. */
void profile_free(Profile *profile);

/* An empty list, for times_add. Unref it. */
GArray *times_new();
/* Adds `ns` to position `round`, after filling the list up to there with zeros. */
void times_add(GArray *times, gsize round, gint64 ns);

static inline gint64 times_at(const GArray *times, gsize round)
{
    return round < times->len ? g_array_index(times, gint64, round) : 0;
}

/* These find the part, or else add an empty one. A module keeps the first parent that it is given,
 * which may be nullptr. */
ProfilePart *profile_phase(Profile *profile, const char *name);
ProfilePart *profile_module(Profile *profile, const char *name, const char *parent);
ProfilePart *profile_step(ProfilePart *module, const char *name);
ProfilePart *profile_group(Profile *profile, const char *name);
ProfileFunction *profile_function(ProfilePart *group, const char *name);
ProfileSite *profile_site(Profile *profile, const SiteKey *key);
/* Copies `edge` and its strings, unless the profile has it already. */
void profile_add_edge(Profile *profile, const ProfileEdge *edge);
/* Forgets each line that was seen in too few rounds to have a time. */
void profile_drop_rare_lines(Profile *profile);

/* Without its process. Free it. */
char *module_bare_name(const char *name);
/* The name of its process's program, which points into `name`; or nullptr. */
const char *module_process(const char *name);
gboolean module_is_main(const char *name);
/* Where a package keeps a copy of another, as pip._vendor.rich, the start of that one's name. */
const char *module_without_vendor(const char *name);
/* The package that a person would name: the top-level one, but past a namespace or a vendor's
 * folder. Free it. */
char *profile_package(const Profile *profile, const char *module);

/* Adds each of `more` to its round. */
void times_add_all(GArray *times, const GArray *more);
/* Adds to one step of a module, and to the module's own time. */
void profile_add_step(ProfilePart *module, const char *step, gsize round, gint64 ns);

/* Forgets the sample that was kept, for one that has no spans yet. */
void profile_begin_sample(Profile *profile, gint64 wall_ns);
/* Copies `span` and its strings. */
void profile_add_span(Profile *profile, const ProfileSpan *span);
