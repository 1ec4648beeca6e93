/* Performance counters of a launcher's children, from exec to exit. The only user of libpfm4. */
#pragma once

#include "../instrument.h"

typedef struct Counters Counters;

/* `events` come first, then the usual hardware counters. An event that libpfm4 does not know is
 * an error; one that this host cannot count is left out. */
Counters *counters_new(const char *const *events, GError **error);
void counters_free(Counters *counters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Counters, counters_free)

/* Why an event that was asked for cannot be counted, or nullptr if it can. */
const char *counters_obstacle(const Counters *counters, const char *event);

/* A counter that missed any of a sample is given up for the rest of the result. */
Instrument instrument_counters(Counters *counters);

/* Records each counter's scope, or why it is unavailable, and drops any that was given up. */
void counters_describe(const Counters *counters, Result *result);
