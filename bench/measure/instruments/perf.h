/* perf, attached to a launcher, sampling the processes that it starts. */
#pragma once

#include "../../launcher/launcher.h"

typedef struct Perf Perf;

/* Returns once perf is sampling, every `period_ns` of CPU time, into `file`. */
Perf *perf_attach(GPid launcher, gint64 period_ns, const char *file, GError **error);
void perf_free(Perf *perf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Perf, perf_free)

typedef void (*PerfSampleFunction)(gint64 ns, const char *function, const char *file, void *data);

/* Stops perf, and hands over each sample in order of time, which is CLOCK_MONOTONIC. */
gboolean perf_finish(Perf *perf, PerfSampleFunction take, void *data, GError **error);
/* Reads what `perf script` printed; lines that make no sense are passed over. Overwrites `text`. */
void perf_parse(char *text, PerfSampleFunction take, void *data);
