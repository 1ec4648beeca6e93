/* What would mislead about a comparison, as findings that each name their fix. */
#pragma once

#include "interpreter.h"
#include "subject.h"

/* From the watched runs of commands: shims, and .pth files or builds that not all of them share. */
void pitfalls_of_commands(const GPtrArray *subjects, Result *result);

/* The .pth files that only some of these watched subjects run. */
void pitfalls_of_pth_files(const GPtrArray *subjects, Result *result);
/* How these Interpreters differ in more than their version, and each that is a slow build. */
void pitfalls_of_builds(const GPtrArray *pythons, Result *result);
/* For a debug build or one without PGO; otherwise nullptr. Free it. */
Finding *pitfall_of_slow_build(const Interpreter *python);
