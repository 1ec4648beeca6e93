/* Arms that are the user's own commands. */
#pragma once

#include "cli.h"

/* Splits a command as a shell would, and checks that its program exists. Leading KEY=VALUE words
 * become its environment. */
gboolean commands_add(Result *result, const char *text, GError **error);
/* One arm for each operand. */
Result *commands_from_operands(const Options *options, GError **error);
/* Applies --name, and numbers the names that are still the same. */
gboolean commands_name(Result *result, const Options *options, GError **error);

/* Runs each Python command once more, to record its modules, and notes what would mislead. */
void commands_observe(Result *result, double timeout_s);
