/* Parts an error message into what startbench says, which may be stored and published, and what it
 * quotes of a program's output, which may hold a secret and goes to the terminal alone.
 * By convention the first line is ours, and the lines after it are quoted. */
#pragma once

#include "../common.h"

/* The first line, as valid UTF-8. Free it. */
char *message_summary(const char *message);
/* The rest, as valid UTF-8; nullptr if there is none. Free it. */
char *message_quotation(const char *message);
/* For text that may have several lines of our own: all that precedes a quoted stderr. Free it. */
char *message_before_stderr(const char *text);
