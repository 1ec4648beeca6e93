/* Something runnable, with the arm that its samples go to and what a watched run of it did. */
#pragma once

#include "../measure/instruments/places.h"
#include "../measure/observe.h"
#include "../result/result.h"

typedef struct {
    Arm *arm;           /* belongs to a result */
    Launch *launch;     /* its own */
    Observation *seen;  /* its own; of the last watched run, or nullptr before one */
    Footprint *earlier; /* its own; of the watched run before the last, or nullptr */
    Footprint *history; /* its own; what all of its watched runs did to files */
    Places *places;     /* its own; nullptr until origins_of is called */
} Subject;

/* An array that owns its Subjects. */
GPtrArray *subjects_new();
/* Takes `launch`. */
Subject *subjects_add(GPtrArray *subjects, Arm *arm, Launch *launch);

gboolean subject_is_ok(const Subject *subject);
/* Each subject takes the launch at its own position, which becomes nullptr. */
void subjects_take_launches(const GPtrArray *subjects, GPtrArray *launches);
/* Takes `seen`. If that run failed, the arm is set aside. */
void subject_set_seen(Subject *subject, Observation *seen);
/* Stores its command in the arm, and its modules unless the arm has them already. */
void subject_describe(const Subject *subject);
/* Whether both are ok and are different commands. One cannot tell its state from its double's. */
gboolean subjects_are_rivals(const Subject *one, const Subject *other);
