/* Performance counters of a launcher's children, from exec to exit. The only user of libpfm4. */
#pragma once

#include "../result/result.h"

typedef struct Counters Counters;

/* `events` come first, then the usual hardware counters. An event that libpfm4 does not know is
 * an error; one that this host cannot count is left out. */
Counters *counters_new(const char *const *events, GError **error);
void counters_free(Counters *counters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Counters, counters_free)

/* Why an event that was asked for cannot be counted, or NULL if it can. */
const char *counters_obstacle(const Counters *counters, const char *event);

/* Around one sample. */
void counters_start(Counters *counters, GPid launcher);
void counters_stop(Counters *counters);
/* Keeps that sample. A counter that missed any of it is given up for the rest of the result. */
void counters_add_values(Counters *counters, Arm *arm);

/* Records each counter's scope, or why it is unavailable, and drops any that was given up. */
void counters_describe(const Counters *counters, Result *result);
