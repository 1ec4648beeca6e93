/* The sampler that starts real processes: it pins them, pads their environment, and calls their
 * instruments. */
#pragma once

#include "pinning.h"
#include "rounds.h"

typedef struct Runner Runner;

/* `cpu` is a number, CPU_AUTO or CPU_NONE. `random` must outlive the runner. */
Runner *runner_new(int cpu, GRand *random, GError **error);
/* Also lets this process run on all of its CPUs again. */
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

Launcher *runner_launcher(const Runner *runner);
gboolean runner_is_pinned(const Runner *runner);

/* One run that no instrument sees. The arm is set aside if it fails. */
void runner_warm_up(Runner *runner, Arm *arm, Launch *launch);
/* The same for each Entry, on all cores at once. */
void runner_warm_up_together(Runner *runner, const GPtrArray *entries);

Outcome runner_run(Runner *runner, Plan *plan);
