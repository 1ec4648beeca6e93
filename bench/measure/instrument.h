/* One way to watch a timed sample. Each file in instruments/ makes one, with a function that
 * returns an Instrument; docs/architecture.md has an example. */
#pragma once

#include "../launcher/launcher.h"
#include "../result/result.h"

typedef struct {
    Arm *arm;
    guint round; /* from 0 */
    Launcher *launcher;
    LaunchReply reply; /* set once the program has run */
} Sample;

/* Every function is optional, is given `state`, and runs off the clock. */
typedef struct {
    void *state;
    void (*before)(void *state, const Sample *sample);
    /* However the program ended. */
    void (*after)(void *state, const Sample *sample);
    /* If it ended as expected: stores what was seen. The error fails the arm, and continues the
     * words "the program". */
    gboolean (*record)(void *state, const Sample *sample, GError **error);
    GDestroyNotify free;
} Instrument;
