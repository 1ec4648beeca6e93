/* Starts a side's build from what the build of another revision made, so that make or ninja redoes
 * only what has changed. */
#pragma once

#include "sides.h"

typedef struct Seed Seed;

/* Copies the products of the other side, or else of the last build with the same command, into a
 * side that is about to be built. nullptr if neither will do. */
Seed *seed_plant(const Sides *sides, const Side *side);
void seed_free(Seed *seed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Seed, seed_free)

/* Whether the side's build read each changed source and product as often as the seed's did. If not,
 * a rule lacks a dependency, or a stamp has kept a step from running again. */
gboolean seed_was_outgrown(const Seed *seed, const Side *side);
/* Adds what the seed's build did to what the side's did. */
void seed_pass_on(const Seed *seed, Side *side);

/* The side is to be built from nothing, in this run and in any later one. */
void seed_forbid(const Side *side);
/* Has later runs start from this side's build. */
void seed_offer(const Sides *sides, const Side *side);
