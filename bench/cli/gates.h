/* What a check gates on: --max and --gate. */
#pragma once

#include "cli.h"

/* As they do unless --max is none. */
gboolean gates_include_time(const Options *options);
/* Sets the result's gates. */
gboolean gates_from_options(const Options *options, Result *result, GError **error);
/* Puts the gated metrics that are events first, so that they are the first to get a counter. */
void gates_add_events(const Result *result, GPtrArray *events);
