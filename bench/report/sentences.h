/* A result in plain sentences, fit for a pull request. They hold users' text as it is, for the
 * caller to escape. Each function appends strings to `sentences`, which must free them. */
#pragma once

#include "../analysis/across.h"

void sentences_conclude(const Analysis *analysis, GPtrArray *sentences);
/* Its two parts: what was asked, with any causes; and what a reader may want to know besides. */
void sentences_of_answer(const Analysis *analysis, GPtrArray *sentences);
void sentences_of_details(const Analysis *analysis, GPtrArray *sentences);
/* Why arms were skipped or failed; arms with one reason share a sentence. */
void sentences_of_missing_arms(const Result *result, GPtrArray *sentences);
/* The notes. */
void sentences_of_warnings(const Result *result, GPtrArray *sentences);

/* Names the hosts, and says what follows; nullptr unless they differ. Free it. */
char *sentence_of_hosts(const Across *across);
/* The strategy's name, marked if it is an emulation. Free it. */
char *strategy_label(const Arm *arm);
