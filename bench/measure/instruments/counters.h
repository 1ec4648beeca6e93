/* Performance counters of a launcher's children, from exec to exit. The only user of libpfm4. */
#pragma once

#include "../instrument.h"
#include "reading.h"

typedef struct Counters Counters;

/* Reads an open event, so that a test can put recorded values in the kernel's place. */
typedef gboolean (*CounterReader)(const char *event, int fd, Reading *reading);

/* `events` come first, then the usual hardware counters. An event that libpfm4 does not know is
 * an error; one that this host cannot count is left out. `reader` is nullptr for the kernel's. */
Counters *counters_new(const char *const *events, CounterReader reader, GError **error);
void counters_free(Counters *counters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Counters, counters_free)

/* Why an event that was asked for cannot be counted, or nullptr if it can. */
const char *counters_obstacle(const Counters *counters, const char *event);

/* A counter that missed any of a sample is given up for the rest of the result. A driver is lent
 * the open events, and reads them between its phases. */
Instrument instrument_counters(Counters *counters);

typedef struct {
    const char *event;
    gint64 value;
} Count;

/* A Count for each event that was open, in the order of the loan. Unref it. */
GArray *counters_of_last_sample(const Counters *counters);

/* Records each counter's scope, or why it is unavailable, and drops any that was given up. */
void counters_describe(const Counters *counters, Result *result);
