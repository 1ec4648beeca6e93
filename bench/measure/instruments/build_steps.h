/* Which files each step of a build read and wrote. A step is a recipe of make or ninja with all
 * that it starts. Outside those tools, and under a Python script, each process is a step of its
 * own. */
#pragma once

#include "syscalls.h"

/* Sets of paths, relative to the build's folder. */
typedef struct {
    GHashTable *inputs, *outputs;
} BuildStep;

/* An array that holds references to its BuildSteps. Unref it. */
GPtrArray *build_steps_new();
BuildStep *build_steps_add(GPtrArray *steps);
/* Adds a reference to one that another array has. */
void build_steps_share(GPtrArray *steps, BuildStep *step);

/* Whether that is the name of make or ninja. */
gboolean is_build_tool(const char *name);

/* Follows the processes of one build, as the watch reports them. */
typedef struct StepLog StepLog;

StepLog *step_log_new(const char *folder);
void step_log_free(StepLog *log);

void step_log_start(StepLog *log, GPid parent, GPid task, gboolean is_thread);
void step_log_exec(StepLog *log, GPid task, const char *executable);
void step_log_end(StepLog *log, GPid task);
/* Returns whether this write builds on what the file held before the build, as appending does. */
gboolean step_log_access(StepLog *log, GPid task, Access access);
/* All so far. They belong to the log. */
const GPtrArray *step_log_steps(const StepLog *log);
