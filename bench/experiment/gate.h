/* A new command against its base, until each of the result's gates is decided. */
#pragma once

#include "commands.h"

/* The result must have its gates, unless modules are forbidden, and the bench must count those that
 * are events (gate_is_event). check_verdict then gives the answer. After a regression between
 * Python commands, the arms also get profiles. It is an error if a gated metric cannot be measured.
 */
gboolean gate_run(Bench *bench, const Commands *commands, Result *result, GError **error);

gboolean gate_is_event(const char *metric);
/* The default rule, for a result that has its gates and its arms. */
StoppingRule gate_rule(const Result *result);
