#include "parallel.h"

#include <sched.h>

guint parallel_cpus()
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void parallel_for_each(const GPtrArray *jobs, guint threads, GFunc work, gpointer data)
{
    if (!jobs->len)
        return;
    GThreadPool *pool = g_thread_pool_new(work, data, (gint)MIN(threads, jobs->len), TRUE, nullptr);
    FOR_EACH (char, job, jobs)
        g_thread_pool_push(pool, job, nullptr);
    g_thread_pool_free(pool, FALSE, TRUE);
}
