/* The files in which the causes of a regression lie. They only say where to look first. */
#pragma once

#include "../../result/result.h"

/* The ends of their paths, such as mytool/cli.py; none if the result has no profiles. Unref it. */
GPtrArray *suspect_files(const Result *result);
