/* Keeps startbench, its launcher and the sample on one CPU. */
#pragma once

#include "../common.h"

#include <sched.h>

enum {
    CPU_AUTO = -1,
    CPU_NONE = -2,
};

typedef struct {
    cpu_set_t allowed;    /* at the start */
    cpu_set_t candidates; /* where samples may run */
    int current;          /* or CPU_NONE */
} Pinning;

/* `cpu` is a number, CPU_AUTO or CPU_NONE. Nothing is pinned yet. */
gboolean pinning_init(Pinning *pinning, int cpu, GError **error);
/* The candidates, with one of each set that shares a physical core. */
cpu_set_t pinning_separate_cores(const Pinning *pinning);
/* Pins to this CPU if it is a candidate and nothing is pinned; otherwise to the next candidate. */
void pinning_advance(Pinning *pinning, GPid launcher);
/* Lets the calling thread run on all the CPUs that were allowed. */
void pinning_free_thread(const Pinning *pinning);
/* Pins a process, or with 0 the calling thread. */
gboolean pin_to_cpu(GPid task, int cpu);
/* Asks for the shortest turns on a CPU for a process and its later children. Linux grants that from
 * 6.12 on, and before ignores it. */
void ask_for_short_turns(GPid task);
/* Frees this process; the launcher stays where it is. */
void pinning_release(Pinning *pinning);
