/* `--base`: one command, in a copy of a git revision and in a copy of the working tree. Each is run
 * under the watch to prove that it runs its own change; where that cannot be arranged, the error
 * says what would work. */
#pragma once

#include "../subject.h"
#include "sides.h"

/* Adds the base's subject and the working tree's, with arms named after `name`. */
gboolean revision_add_subjects(const RevisionRequest *request, const char *name, Result *result,
                               GPtrArray *subjects, GError **error);
