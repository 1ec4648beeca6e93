/* The sampler of shared rounds. In each, two programs start at once on one CPU, whose scheduler
 * interleaves them so finely that both meet the same host. Each CPU, or lane, has its own round. */
#pragma once

#include "rounds.h"

#include <sched.h>

/* What counts as a program's own time. */
typedef enum {
    OWN_UNQUEUED,     /* all but its wait for the CPU: for a program with one thread */
    OWN_FIRST_THREAD, /* that thread's time on the CPU: where it never waits for the others */
    OWN_ALL_TASKS,    /* all time on the CPU: where processes take turns, and none sleeps */
    OWN_CLOCKS,
} OwnClock;

/* `reply` must be of a launch with `reads_schedule`. */
gint64 own_time_ns(OwnClock clock, const LaunchReply *reply);

typedef struct {
    cpu_set_t cpus;
    guint most_lanes;
    OwnClock clock;
    gint64 running_alone_ns; /* what the two programs took on the CPU in an ordinary round */
    GRand *random;
} Lanes;

/* The plan has two entries, whose arms get their own times as METRIC_WALL. The outcome has no
 * rounds if there was no lane, or if the clock turned out not to fit.  */
Outcome lanes_run(const Lanes *lanes, Plan *plan);
