/* What a run printed, in a form in which two arms can be compared. */
#pragma once

#include "../../measure/observe.h"
#include "../../result/names.h"

typedef struct Output Output;

/* `bytecode_folder` is the run's pycache_prefix. `aliases` has NamedTexts: other paths that the
 * program may print, each with what stock has in its place. Either may be nullptr. */
Output *output_new(const Observation *seen, const char *bytecode_folder, const NamedList *aliases);
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

/* Fails at the first line on which all of `expected`, one or more Outputs, agree and `output` does
 * not. The program's text is quoted only after the error's first line. */
gboolean output_compare(const Output *output, const GPtrArray *expected, GError **error);
