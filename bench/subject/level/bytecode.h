/* A side that compiles a module on every start loses to one that reads its .pyc. Where both
 * compile, that work dilutes any change. */
#pragma once

#include "../subject.h"

/* Whether several subjects are compared, one compiles on every start, and the commands do not
 * choose where their bytecode is kept. */
gboolean bytecode_is_uneven(const GPtrArray *subjects);
/* Gives each a folder of bytecode in the cache, and fills it with one run. With a `result`, it says
 * there who lacked bytecode. */
gboolean bytecode_provide(GPtrArray *subjects, Result *result, GError **error);

/* Whether it compiles a module on every start, which compileall would mend. */
gboolean bytecode_is_lacking(const Subject *subject);
/* Adds a finding for each subject that compiles on every start. */
void bytecode_report(const GPtrArray *subjects, Result *result);
/* Refuses where one compiles a module that another reads from a .pyc. */
gboolean bytecode_check(const GPtrArray *subjects, GError **error);

/* Python passes in silence over a .pyc that it cannot write. This fails if the run lost one so. */
gboolean bytecode_check_written(const Footprint *footprint, const char *prefix, GError **error);

/* The command that compiles these source files, for a user to run. Free it. */
char *bytecode_remedy(const char *python, int optimize, const GPtrArray *sources);
