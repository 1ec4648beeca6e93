/* How an arm is known again in a later job, whose folders may have other names. */
#pragma once

#include "../../analysis/analysis.h"

/* The text with each absolute path cut to its last part. Free it. */
char *without_folders(const char *text);
/* One for each arm, and no two alike. A cold start has a key of its own. Free it. */
GStrv series_keys(const Analysis *analysis);
