/* What would mislead about a comparison, as findings that each name their fix. */
#pragma once

#include "subject.h"

/* From the watched runs of commands: shims, and .pth files or builds that not all of them share. */
void pitfalls_of_commands(const GPtrArray *subjects, Result *result);
