/* What --json prints, and what the dashboard draws: docs/commands.md describes it. */
#pragma once

#include "../analysis/across.h"
#include "../analysis/contrast.h"
#include "../json.h"

/* Decref it. */
json_t *summary_of(const Analysis *analysis);

/* An empty summary, for the next three; decref it. */
json_t *summary_new();
/* Appends the result's comparisons, arms, causes and warnings. Its breakdown, if it has one,
 * becomes the summary's "why". `path` is nullptr for the only file. Otherwise each entry has it as
 * its "file", and "files" gets the path, the host and the breakdown. */
void summary_add_file(json_t *summary, const Analysis *analysis, const char *path);
/* Appends to "contrasts". `path` is as above. */
void summary_add_contrast(json_t *summary, const Contrast *contrast, const char *path);
/* Appends the comparisons of the file at `path` with an earlier one. */
void summary_add_across(json_t *summary, const Across *across, const char *path);
