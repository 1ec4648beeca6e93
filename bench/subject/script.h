/* Calls one of startbench's own Python scripts. */
#pragma once

#include "../json.h"

/* The interpreter for the scripts that do not need the measured one: STARTBENCH_PYTHON, or the
 * one that installed our wheel, or the system's. */
const char *script_python();

/* Runs scripts/NAME on that interpreter. The error that an answer holds becomes ours. Decref it. */
json_t *script_call(const char *python, const char *name, const char *verb, const json_t *request,
                    GError **error);
