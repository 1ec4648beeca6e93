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

/* A changed source or product that the side's build read less often than the seed's did, or
 * nullptr. A rule then lacks a dependency, or a stamp has kept a step from running again. */
const char *seed_overlooked_file(const Seed *seed, const Side *side);
/* Adds what the seed's build did to what the side's did. */
void seed_pass_on(const Seed *seed, Side *side);

/* The side is to be built from nothing, in this run and in any later one. */
void seed_forbid(const Side *side);
/* Has later runs start from this side's build. */
void seed_offer(const Sides *sides, const Side *side);
