/* A result as tables that end in sentences. */
#pragma once

#include "../analysis/compare.h"

typedef struct {
    const char *by;     /* an axis_name, or NULL for all */
    const char *metric; /* or NULL, as for compare_arms */
    gboolean phases;
    gboolean all; /* of the modules in a breakdown */
    gboolean colour;
} View;

/* Those of compare_arms that the view includes. */
GPtrArray *view_comparisons(const View *view, const Result *result);

void terminal_render(const Result *result, const View *view, GString *out);
/* The table of what compare_files returns. */
void terminal_render_files(const GPtrArray *comparisons, const char *title, const View *view,
                           GString *out);
