#include "phases.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_MARKS = 8
};

static struct {
    const char *name;
    long long ns;
    long faults;
} marks[MAX_MARKS];
static int mark_count;
static pid_t reporter;

void phase_begin(Phase phase)
{
    if (mark_count == MAX_MARKS)
        return;
    struct timespec now;
    struct rusage usage;
    clock_gettime(CLOCK_MONOTONIC, &now);
    getrusage(RUSAGE_SELF, &usage);
    marks[mark_count].name = phase_name(phase);
    marks[mark_count].ns = now.tv_sec * 1000000000LL + now.tv_nsec;
    marks[mark_count++].faults = usage.ru_minflt + usage.ru_majflt;
}

static void report()
{
    if (getpid() != reporter)
        return;
    reporter = 0;
    phase_begin(PHASE_EXIT);
    char line[128 * MAX_MARKS];
    int length = sprintf(line, "{\"start_ns\":%lld,\"start_faults\":%ld,\"phases\":[", marks[0].ns,
                         marks[0].faults);
    for (int i = 1; i < mark_count; i++)
        length += sprintf(line + length, "%s{\"name\":\"%s\",\"ns\":%lld,\"faults\":%ld}",
                          i > 1 ? "," : "", marks[i - 1].name, marks[i].ns - marks[i - 1].ns,
                          marks[i].faults - marks[i - 1].faults);
    length += sprintf(line + length, "]}\n");
    /* A line that cannot be written is noticed by its reader. */
    if (write(fcntl(REPORT_FD, F_GET_SEALS) == 0 ? REPORT_FD : STDERR_FILENO, line, length) < 0)
        return;
}

void phases_start(Phase first)
{
    phase_begin(first);
    reporter = getpid();
    atexit(report);
}

/* Programs that skip finalization with os._exit, as mypy does, still get their report. */
[[gnu::visibility("default")]] void _exit(int status)
{
    report();
    for (;;)
        syscall(SYS_exit_group, status);
}
