/* The two copies that `--base` measures, and how they differ. Paths in sets and lists are relative
 * to a side's root. */
#pragma once

#include "../../measure/observe.h"
#include "checkout.h"

#define SAME_CODE "both sides would run the same code"

typedef struct {
    char *label;  /* for messages */
    char *key;    /* by which `entry` is claimed */
    char *entry;  /* of the cache, which holds the copy from run to run */
    char *parent; /* inside the entry; see surroundings.h */
    char *root;
    GHashTable *files;
    GPtrArray *absent;                 /* the base's submodules that could not be filled */
    Launch *launch;                    /* the command, as it runs in this side */
    Footprint *build;                  /* what --build did; empty without one */
    GPtrArray *steps;                  /* BuildStep: those that made its products */
    gint64 built_s;                    /* when that was done, by this run or an earlier one; or 0 */
    gboolean is_reused;                /* it is as an earlier run's build left it */
    char *venv;                        /* the one that --build made inside, or nullptr */
    Observation *first_run, *last_run; /* before and after its imports were redirected */
} Side;

typedef struct {
    const char *revision;
    const char *head;          /* the full hash of the new side, or nullptr for the working tree */
    const char *build;         /* or nullptr */
    const char *const *shared; /* --share; or nullptr */
    const Launch *command;     /* as it runs in the user's own tree */
    gboolean may_be_new;       /* if it then fails in the base, only the new side is measured */
    const char *const *invocation; /* of startbench, without --build and the command */
    void (*announce)(const char *step);
} RevisionRequest;

typedef struct {
    const RevisionRequest *request;
    Checkout *checkout;
    Side old, new;
    GPtrArray *changed;  /* files that differ, or that one side lacks; in order */
    GHashTable *by_name; /* for each file name, a GPtrArray of both sides' files, shortest first */
    GHashTable *project_names; /* normalized, of the distributions that the project builds */
    GHashTable *borrowed; /* ignored files that both have from the working tree, unvouched for */
    GPtrArray *shared;    /* what the user has vouched for with --share */
} Sides;

/* Declares `side` as the old side, then the new. */
#define FOR_EACH_SIDE(side, sides)                                                                 \
    for (typeof (&(sides)->old)(side) = &(sides)->old; (side);                                     \
         (side) = (side) == &(sides)->old ? &(sides)->new : nullptr)

void side_clear(Side *side);
void sides_clear(Sides *sides);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sides, sides_clear)

gboolean sides_have(const Sides *sides, const char *file);
gboolean sides_differ_in(const Sides *sides, const char *file);
gboolean sides_share(const Sides *sides, const char *file);
/* Whether the command read the file in either side. */
gboolean sides_read(const Sides *sides, const char *file);
/* The files of this name, shortest path first; perhaps none. They belong to `sides`. */
const GPtrArray *sides_named(const Sides *sides, const char *name);
/* As _version.py and VERSION are, and conversions.py is not. */
gboolean is_named_for_version(const char *file);
/* Whether the file lies among tests, docs or examples, where any name may be someone else's. */
gboolean is_sample_material(const char *file);

/* Free it. */
char *side_path(const Side *side, const char *file);
/* Gives the side the working tree's copy of a file or folder that git ignores. It may hold secrets,
 * as .env does, and so goes at the end of the run. */
gboolean sides_lend(const Sides *sides, const Side *side, const char *file, GError **error);
/* Whether a real path is inside the side, or was made by its build. */
gboolean side_owns(const Side *side, const char *path);
/* Whether its last run used the venv that its build made. */
gboolean side_uses_venv(const Side *side);
