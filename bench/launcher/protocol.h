/* What startbench and its launcher say to each other, over the socket at CONTROL_FD. */
#pragma once

#include <stdint.h>
#include <sys/resource.h>

enum {
    CONTROL_FD = 3,
    MAX_REQUEST_BYTES = 4 << 20,
    MAX_REQUEST_STRINGS = 1 << 16,
};

/* Followed by NUL-terminated strings: the file, the directory or "", arguments, variables. */
typedef struct {
    uint32_t bytes;
    uint32_t argument_count;
    uint32_t variable_count;
} LaunchRequest;

/* Times are CLOCK_MONOTONIC. */
typedef struct {
    int64_t start_ns, end_ns;
    int status;      /* as wait gives it */
    int start_errno; /* 0 if the program was started */
    struct rusage usage;
} LaunchReply;
