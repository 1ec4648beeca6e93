/* Figures and users' text as people read them. Everything returned is to be freed. */
#pragma once

#include "../analysis/compare.h"

enum {
    LINE_WIDTH = 100,
    /* A name is shown whole, so that it can be searched for, unless it is as long as a program. */
    LONGEST_NAME = 400,
};

/* "8.62 ms", "9.4 MB" or "1.25 M", by the unit in the metric's name. */
char *text_of_value(const char *metric, double value);
/* "+21.3%", or "3.42x" from twice upwards. */
char *text_of_ratio(double ratio);
/* "+20.4% to +22.1%", or "too few rounds". */
char *text_of_interval(Estimate ratio);
/* "time", "peak memory", or the metric's own name; not to be freed. */
const char *text_of_metric(const char *metric);

/* One line of valid UTF-8 with no control characters, which a terminal would obey. */
char *text_printable(const char *text);
/* Shortened in the middle to at most `width` characters. */
char *text_shortened(const char *text, glong width);

/* Appends `text` and a newline, broken at spaces to fit LINE_WIDTH, each line indented. */
void text_append_wrapped(GString *out, int indent, const char *text);
/* The arm's name in quotes. */
char *text_of_command(const Arm *arm);
