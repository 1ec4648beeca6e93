/* Checks the facts that figures and verdicts depend on. Reports take a value of the wrong type for
 * a missing one, which for these would be a wrong number and no message. */
#pragma once

#include "../common.h"

gboolean facts_check_result(const json_t *facts, GError **error);
gboolean facts_check_arm(const json_t *facts, GError **error);
