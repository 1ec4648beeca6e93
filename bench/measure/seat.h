/* A launcher that is pinned to one CPU, for samplers that run several programs at once. */
#pragma once

#include "plan.h"

typedef struct {
    int cpu;
    Launcher *launcher;
    /* Of the sample under way. */
    const Entry *entry;
    Launch *launch;
    LaunchReply reply;
    GError *failure;
} Seat;

/* nullptr if there can be none on that CPU. */
Seat *seat_new(int cpu);
void seat_free(Seat *seat);

/* Forgets the last sample, and readies one of `entry`. */
void seat_assign(Seat *seat, const Entry *entry, const char *padding);
/* Any thread may call it. */
void seat_run(Seat *seat);
/* Whether the program ended as expected. The error continues the words "the program". */
gboolean seat_succeeded(Seat *seat, GError **error);
