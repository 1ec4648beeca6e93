/* Measures one commit against another. Each outcome goes into a journal in the cache, from which a
 * search that was cut short takes its glances again. Gates are measured afresh, since what is
 * installed may have changed. */
#pragma once

#include "../../analysis/blame.h"
#include "../../analysis/glance.h"
#include "../commands.h"

typedef struct Pairs Pairs;

/* `search` names all that makes two searches the same, beside `commands`. */
Pairs *pairs_new(Bench *bench, const Commands *commands, const char *search, GError **error);
void pairs_free(Pairs *pairs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pairs, pairs_free)
/* For a search that has ended, so that the next one measures afresh. */
void pairs_forget(const Pairs *pairs);

/* Each call is a new measurement, even of the same pair. An error is why the pair cannot be
 * measured, or an interrupt. */

/* Enough rounds to tell whether the change is over `size`, which is a ratio. */
gboolean pairs_glance(Pairs *pairs, const char *old, const char *new, double size, Glance *glance,
                      GError **error);
/* A whole gate, with the causes of a regression. Free it. */
Result *pairs_gate(Pairs *pairs, const char *old, const char *new, double limit, GError **error);
/* The same for the first comparison of a search. If the journal has one that agrees with it, that
 * is `earlier`, by which the search takes the same way again. Otherwise the journal is emptied. */
Result *pairs_gate_ends(Pairs *pairs, const char *old, const char *new, double limit,
                        Result **earlier, GError **error);
/* The time spent on comparisons that the journal did not have. */
double pairs_seconds_on_new(const Pairs *pairs);
