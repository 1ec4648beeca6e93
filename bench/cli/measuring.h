/* The steps that all measuring verbs share. */
#pragma once

#include "../measure/rounds.h"
#include "cli.h"

typedef struct {
    const Options *options;
    const char *verb;
    gboolean saves;
    View view;
    RoundsSettings settings;
    Rounds *rounds;
} Measuring;

/* Checks every shared option, so that bad input costs no time. Without `saves_by_default`, the
 * result is saved only where -o says. `measuring` must start zeroed. */
gboolean measuring_begin(Measuring *measuring, const Verb *verb, const Options *options,
                         gboolean saves_by_default, GError **error);
void measuring_clear(Measuring *measuring);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measuring, measuring_clear)

/* Runs the rounds. `default_budget_s` holds unless --budget or --rounds was given. */
void measuring_sample(Measuring *measuring, Result *result, double default_budget_s);
/* Saves and prints the result. EXIT_ERROR if an arm failed or nothing was measured. */
ExitStatus measuring_finish(Measuring *measuring, Result *result);
