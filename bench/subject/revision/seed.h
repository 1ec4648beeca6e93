/* Starts a side's build from what the build of another revision made, so that make or ninja redoes
 * only what has changed.
 *
 * The build runs twice. At first every source looks as old as it was for the seed, so there is
 * nothing to do, and whatever is read all the same steers the build, as a Makefile does. Then the
 * edited sources are made new. */
#pragma once

#include "../../measure/instruments/build_steps.h"
#include "sides.h"

typedef struct {
    Side earlier; /* one that this has claimed, if it is not the other side */
    const Side *from;
    GPtrArray *edited; /* new files, and those whose content alone differs from the seed's */
} Seed;

/* Copies the products of the other side, or else of the last build with the same command, into a
 * side that is about to be built. nullptr if neither will do. */
Seed *seed_plant(const Sides *sides, const Side *side);
void seed_free(Seed *seed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Seed, seed_free)

void seed_renew_edited(const Seed *seed, const Side *side);
/* An output of a step of the seed's that the side still has as it was, or nullptr. */
const char *seed_output_left(const Side *side, const BuildStep *step);
/* Adds what the seed's build did to what the side's did. */
void seed_pass_on(const Seed *seed, Side *side);

/* Whether a side that has been tried out looked into another copy. A product then names the folder
 * of its seed in a form that could not be rewritten, as when compressed. */
gboolean seed_has_misled(const Side *side);
/* The side is to be built from nothing, in this run and in any later one. */
void seed_forbid(const Side *side);
/* Has later runs start from this side's build. */
void seed_offer(const Sides *sides, const Side *side);
