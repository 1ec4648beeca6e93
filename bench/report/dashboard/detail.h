/* All that the page shows of one result. Pages get published, so facts are copied by name:
 * no command, directory, environment or executable is among them. */
#pragma once

#include "../../analysis/analysis.h"
#include "../../json.h"

/* The result's summary (report/summary.h) and "answer", "details", "missing" and "facts". Each arm
 * also has "label" and "distribution", and each comparison "base_index" and "arm_index". Decref it.
 */
json_t *detail_of(const Analysis *analysis);
