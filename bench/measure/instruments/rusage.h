/* What the kernel accounts for every process: time, memory, faults and context switches. */
#pragma once

#include "../instrument.h"

Instrument instrument_rusage();
/* Whether this is one of its metrics, which every host has. */
gboolean rusage_has_metric(const char *metric);
