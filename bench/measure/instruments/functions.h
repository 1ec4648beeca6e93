/* Which C functions the time goes to, as perf samples them in rounds of their own. */
#pragma once

#include "../instrument.h"

typedef struct Functions Functions;

/* Attaches perf to the launcher, with a period that suits a start of `wall_ns`. It records into
 * `file`. */
Functions *functions_new(Launcher *launcher, gint64 wall_ns, const char *file, GError **error);
void functions_free(Functions *functions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Functions, functions_free)

/* How many entries each arm needs: one start yields too few samples for a median. */
guint functions_starts_a_round(const Functions *functions);
/* For an entry whose samples are to be credited to `arm`. */
Instrument instrument_functions(Functions *functions, Arm *arm);

/* Stops perf, and adds the groups of functions to each arm's profile. */
gboolean functions_finish(Functions *functions, guint rounds, GError **error);
