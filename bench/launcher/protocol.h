/* What startbench and its launcher say to each other, over the socket at CONTROL_FD. */
#pragma once

#include <stdint.h>
#include <sys/resource.h>

enum {
    CONTROL_FD = 3,
    MAX_REQUEST_BYTES = 4 << 20,
    MAX_REQUEST_STRINGS = 1 << 16,
};

/* The strings that open a request. All but the first may be empty. */
typedef enum {
    REQUEST_FILE,
    REQUEST_DIRECTORY,
    REQUEST_INPUT,    /* opened as stdin */
    REQUEST_TERMINAL, /* opened as stdout and stderr */
    REQUEST_PATHS,
} RequestPath;

/* Followed by `bytes` bytes: the steps of a seccomp filter, then NUL-terminated strings, which are
 * the paths above, the arguments and the variables. One with no bytes starts nothing. */
typedef struct {
    uint32_t bytes;
    uint32_t filter_steps;
    uint32_t argument_count;
    uint32_t variable_count;
    uint32_t spares_strays; /* what the program leaves running lives until the next one ends */
    uint32_t reads_schedule;
    uint32_t stands_in; /* after its reply, the launcher works until the next request */
} LaunchRequest;

/* Times are CLOCK_MONOTONIC. */
typedef struct {
    int64_t start_ns, end_ns;
    int status;      /* as wait gives it */
    int start_errno; /* 0 if the program was started */
    struct rusage usage;
    /* With `reads_schedule`, of the program's first thread; 0 if the kernel does not tell. */
    int64_t running_ns;
    int64_t own_ns; /* all of its life but what it spent waiting for a CPU */
} LaunchReply;
