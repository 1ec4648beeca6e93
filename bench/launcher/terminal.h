/* A pseudo-terminal of 80 by 24 characters, for programs that are measured with --tty. */
#pragma once

#include "../common.h"

typedef struct Terminal Terminal;

Terminal *terminal_new(GError **error);
void terminal_free(Terminal *terminal);

/* The device that a program opens. */
const char *terminal_path(const Terminal *terminal);
/* Readable when a program has written something. */
int terminal_fd(const Terminal *terminal);
/* Moves what has been written so far to `destination`, without waiting for more. */
void terminal_drain(Terminal *terminal, int destination);
