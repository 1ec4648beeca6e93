/* Whether a program can run beside another, or beside a copy of itself, as watched runs show. */
#pragma once

#include "subject.h"

/* Whether the last run of each that is ok did nothing that another program could meet: it wrote,
 * locked, listened at, connected to and left running nothing, but for temporary files under names
 * of its own. */
gboolean subjects_tolerate_company(const GPtrArray *subjects);

/* Gives each subject that is ok a new watched run. They run at once, on all cores, as far as they
 * can: one that is about to do any of those things is stopped first, and then run alone. */
gboolean subjects_watch(GPtrArray *subjects, BytecodeWriting bytecode, GError **error);

/* Stops a program before it writes anything but bytecode, locks, listens or connects. */
Guard guard_of_company();
