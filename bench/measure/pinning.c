#include "pinning.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The file holds a list such as "0-3,8". The set is empty if there is no such file. */
static cpu_set_t cpus_listed_in(const char *path)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    g_autofree char *list = nullptr;
    if (!g_file_get_contents(path, &list, nullptr, nullptr))
        return cpus;
    for (char *at = list; g_ascii_isdigit(*at); at += *at == ',') {
        long first = strtol(at, &at, 10), last = *at == '-' ? strtol(at + 1, &at, 10) : first;
        for (long cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, &cpus);
    }
    return cpus;
}

/* On a hybrid CPU, the efficiency cores are slower and have other counters. */
static void prefer_performance_cores(cpu_set_t *candidates)
{
    cpu_set_t fast = cpus_listed_in("/sys/devices/cpu_core/cpus");
    CPU_AND(&fast, &fast, candidates);
    if (CPU_COUNT(&fast))
        *candidates = fast;
}

cpu_set_t pinning_separate_cores(const Pinning *pinning)
{
    cpu_set_t chosen, covered;
    CPU_ZERO(&chosen);
    CPU_ZERO(&covered);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &pinning->candidates) || CPU_ISSET(cpu, &covered))
            continue;
        g_autofree char *path =
            g_strdup_printf("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
        cpu_set_t siblings = cpus_listed_in(path);
        CPU_OR(&covered, &covered, &siblings);
        CPU_SET(cpu, &chosen);
    }
    return chosen;
}

gboolean pinning_init(Pinning *pinning, int cpu, GError **error)
{
    *pinning = (Pinning){.current = CPU_NONE};
    sched_getaffinity(0, sizeof pinning->allowed, &pinning->allowed);
    if (cpu == CPU_AUTO) {
        pinning->candidates = pinning->allowed;
        prefer_performance_cores(&pinning->candidates);
    } else if (cpu != CPU_NONE) {
        if (cpu >= CPU_SETSIZE || !CPU_ISSET(cpu, &pinning->allowed))
            return FAIL(error,
                        "CPU %d is not among the %d that this process may use: leave out "
                        "--cpu to have one chosen",
                        cpu, CPU_COUNT(&pinning->allowed));
        CPU_SET(cpu, &pinning->candidates);
    }
    return TRUE;
}

gboolean pin_to_cpu(GPid task, int cpu)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    return sched_setaffinity(task, sizeof one, &one) == 0;
}

void ask_for_short_turns(GPid task)
{
    enum {
        SHORTEST_TURN_NS = 100000
    };
    /* The struct sched_attr of sched_setattr(2), which the C library may lack. */
    struct {
        guint32 size, policy;
        guint64 flags;
        gint32 nice;
        guint32 priority;
        guint64 runtime_ns, deadline_ns, period_ns;
    } attributes = {};
    if (syscall(SYS_sched_getattr, task, &attributes, sizeof attributes, 0) != 0)
        return;
    attributes.runtime_ns = SHORTEST_TURN_NS;
    syscall(SYS_sched_setattr, task, &attributes, 0);
}

void pinning_free_thread(const Pinning *pinning)
{
    sched_setaffinity(0, sizeof pinning->allowed, &pinning->allowed);
}

void pinning_advance(Pinning *pinning, GPid launcher)
{
    int first = pinning->current == CPU_NONE ? MAX(sched_getcpu(), 0) : pinning->current + 1;
    for (int step = 0; step < CPU_SETSIZE; step++) {
        int cpu = (first + step) % CPU_SETSIZE;
        if (!CPU_ISSET(cpu, &pinning->candidates))
            continue;
        if (pin_to_cpu(launcher, cpu) && pin_to_cpu(0, cpu)) {
            pinning->current = cpu;
            return;
        }
    }
}

void pinning_release(Pinning *pinning)
{
    if (pinning->current != CPU_NONE)
        pinning_free_thread(pinning);
    pinning->current = CPU_NONE;
}
