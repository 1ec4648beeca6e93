/* A result as tables that end in sentences. */
#pragma once

#include "../analysis/across.h"

typedef struct {
    Selection selection;
    gboolean phases;
    gboolean all; /* of the modules in a breakdown */
    gboolean colour;
} View;

/* `analysis` is of the view's selection. */
void terminal_render(const Analysis *analysis, const View *view, GString *out);
void terminal_render_across(const Across *across, const char *title, const View *view,
                            GString *out);
