/* Takes single samples. */
#pragma once

#include "counters.h"
#include "launcher.h"

typedef struct {
    Launcher *launcher;
    Counters *counters;
    double timeout_s;
} Sampler;

/* Runs `launch` once. With an arm, adds the sample to each of its series. */
gboolean sampler_take(Sampler *sampler, const Launch *launch, Arm *arm, LaunchReply *reply,
                      GError **error);

/* Whether every sample has this metric. */
gboolean sampler_always_takes(const char *metric);

gint64 reply_wall_ns(const LaunchReply *reply);
gint64 reply_cpu_ns(const LaunchReply *reply);
