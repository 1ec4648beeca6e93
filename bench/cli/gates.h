/* What a check gates on: --max and --gate. */
#pragma once

#include "measuring.h"

/* An object of each gated metric's limit, as a ratio. Decref it. */
json_t *gates_from_options(const Options *options, GError **error);
/* The events of -e, and the gated metrics that are events. Free it. */
GStrv gates_events(json_t *gates, const Options *options);
/* Whether this host can measure every gated metric. */
gboolean gates_are_measurable(json_t *gates, const Measuring *measuring, GError **error);
