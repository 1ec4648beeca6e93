/* Work on several cores at once. */
#pragma once

#include "common.h"

/* How many CPUs the calling thread may use. */
guint parallel_cpus();

/* Calls `work(job, data)` for each job, in at most `threads` new threads, and waits for all. They
 * may use the CPUs that the caller may. A launcher that a job makes must be freed by that job. */
void parallel_for_each(const GPtrArray *jobs, guint threads, GFunc work, gpointer data);
