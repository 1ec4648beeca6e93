/* Facts about where and when a result is measured. They name neither the host nor the user. */
#pragma once

#include "../result/result.h"

/* Sets "created", "startbench", "host", and the labels "commit" and "branch" inside a git tree. */
void host_describe(Result *result);
