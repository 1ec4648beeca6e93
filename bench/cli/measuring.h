/* The steps that all measuring verbs share: options, then one experiment, then one report. */
#pragma once

#include "../experiment/commands.h"
#include "cli.h"

typedef struct {
    const Options *options;
    Result *result;    /* for the experiment to fill */
    GPtrArray *events; /* those of -e; a verb may add more before measuring_begin */
    gboolean saves;    /* TRUE unless a verb says otherwise */
    GStrv invocation;  /* as Commands has it */
    View view;
    Bench *bench; /* made by measuring_begin */
} Measuring;

Measuring measuring_new(const Verb *verb, const Options *options);
void measuring_clear(Measuring *measuring);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measuring, measuring_clear)

/* Of the shared options, those with values that can be wrong by themselves. */
gboolean measuring_check_values(const Options *options, GError **error);
/* Checks every shared option, so that bad input costs no time. */
gboolean measuring_begin(Measuring *measuring, GError **error);
/* Saves and prints the result. EXIT_ERROR if an arm failed or nothing was measured. */
ExitStatus measuring_finish(Measuring *measuring);

/* It points into `measuring`. */
gboolean measuring_commands(const Measuring *measuring, Commands *commands, GError **error);
