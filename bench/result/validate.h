/* Checks the values that figures and verdicts depend on. The reader takes a value of the wrong type
 * for a missing one, which for these would be a wrong number and no message. */
#pragma once

#include "../json.h"

gboolean validate_result(const json_t *root, GError **error);
gboolean validate_arm(const json_t *arm, GError **error);
