/* What a check says beside its gates: forbidden modules, and the sum of several commands. */
#pragma once

#include "../analysis/analysis.h"

/* "pass", "regression", "undecided" or "error", as the exit status has it. */
const char *check_outcome(const Analysis *analysis);
/* The new side of a check of one command. */
const Arm *check_command(const Analysis *analysis);
/* Of a check with groups. Free it. */
char *check_headline(const Analysis *analysis);

/* These append sentences, as sentences.h does: for each forbidden module that was loaded, for a
 * command that loaded none, and for each that has no base. */
void check_conclude_loaded(const Analysis *analysis, GPtrArray *sentences);
void check_conclude_unloaded(const Analysis *analysis, GPtrArray *sentences);
void check_conclude_new(const Analysis *analysis, GPtrArray *sentences);
