/* Whether a reading of a performance counter covers the whole of a sample. */
#pragma once

#include <glib.h>

/* As the kernel writes it. Each field is a sum over the program's processes and threads. */
typedef struct {
    guint64 value;
    guint64 enabled_ns; /* the time that they ran */
    guint64 running_ns; /* the part of it in which the event was counted */
} Reading;

/* Why `value` is not the sample's count, as a static string, or nullptr if it is. */
const char *reading_flaw(Reading reading);
