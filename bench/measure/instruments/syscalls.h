/* The system calls that name files or sockets: the filter that stops a program at them, and what a
 * stopped call is about to do. */
#pragma once

#include "footprint.h"

/* A seccomp filter for launcher_set_filter. Unref it. */
GBytes *syscalls_filter(GError **error);

typedef struct {
    char *path; /* real; nullptr in an unused slot */
    Use use;
    char *alias; /* the program's own name for a file that it reads through a link; or nullptr */
} Access;

enum {
    MAX_ACCESSES = 2
};

/* Reads the call at which the filter has stopped a traced task. Free each path and alias. */
void syscalls_read(GPid task, Access accesses[MAX_ACCESSES]);
/* Has that call return this errno, without running. */
void syscalls_fail(GPid task, int number);
