/* Runs the user's --verify commands against changed files. In a checkout they run in a private copy
 * of it, so that a linter sees the changes too and nothing is written among the user's files. */
#pragma once

#include "own_files.h"

typedef struct Verifier Verifier;

/* Only parses them. `texts` may be nullptr. */
Verifier *verifier_new(const char *const *texts, GError **error);
void verifier_free(Verifier *verifier);

gboolean verifier_has_commands(const Verifier *verifier);
/* Makes the copy, and fails unless all commands succeed there unchanged. `files` must outlive it.
 */
gboolean verifier_begin(Verifier *verifier, const OwnFiles *files, GError **error);
/* The error names the first command that fails with the overlay (overlay.h). */
gboolean verifier_run(Verifier *verifier, const NamedList *overlay, GError **error);
