#include "phases.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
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
    long long counts[MAX_COUNTERS];
} marks[MAX_MARKS];
static int mark_count;
static pid_t reporter;
static int counters[MAX_COUNTERS], counter_count;

/* They are moved out of the way of the program's own descriptors. */
static void receive_counters()
{
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof counters)];
    struct msghdr message = {.msg_control = control, .msg_controllen = sizeof control};
    struct cmsghdr *header =
        recvmsg(COUNTERS_FD, &message, MSG_DONTWAIT) < 0 ? nullptr : CMSG_FIRSTHDR(&message);
    if (!header)
        return;
    counter_count = (int)((header->cmsg_len - CMSG_LEN(0)) / sizeof(int));
    memcpy(counters, CMSG_DATA(header), counter_count * sizeof(int));
    for (int i = 0; i < counter_count; i++) {
        int received = counters[i];
        counters[i] = fcntl(received, F_DUPFD_CLOEXEC, COUNTERS_FD);
        close(received);
    }
}

/* -1 if it cannot be read, which the report's reader notices. */
static long long read_counter(int fd)
{
    long long value_and_clocks[3];
    return read(fd, value_and_clocks, sizeof value_and_clocks) > 0 ? value_and_clocks[0] : -1;
}

/* Each count since the mark before. */
static int print_counts(char *text, const char *key, int mark)
{
    int length = counter_count ? sprintf(text, ",\"%s\":[", key) : 0;
    for (int i = 0; i < counter_count; i++) {
        long long count = marks[mark].counts[i] - (mark ? marks[mark - 1].counts[i] : 0);
        length += sprintf(text + length, "%lld%c", count, i + 1 < counter_count ? ',' : ']');
    }
    return length;
}

void phase_begin(Phase phase)
{
    if (mark_count == MAX_MARKS)
        return;
    struct timespec now;
    struct rusage usage;
    clock_gettime(CLOCK_MONOTONIC, &now);
    getrusage(RUSAGE_SELF, &usage);
    for (int i = 0; i < counter_count; i++)
        marks[mark_count].counts[i] = read_counter(counters[i]);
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
    char line[(128 + sizeof "-9223372036854775808," * MAX_COUNTERS) * MAX_MARKS];
    int length =
        sprintf(line, "{\"start_ns\":%lld,\"start_faults\":%ld", marks[0].ns, marks[0].faults);
    length += print_counts(line + length, "start_counts", 0);
    length += sprintf(line + length, ",\"phases\":[");
    for (int i = 1; i < mark_count; i++) {
        length += sprintf(line + length, "%s{\"name\":\"%s\",\"ns\":%lld,\"faults\":%ld",
                          i > 1 ? "," : "", marks[i - 1].name, marks[i].ns - marks[i - 1].ns,
                          marks[i].faults - marks[i - 1].faults);
        length += print_counts(line + length, "counts", i);
        length += sprintf(line + length, "}");
    }
    length += sprintf(line + length, "]}\n");
    /* A line that cannot be written is noticed by its reader. */
    if (write(fcntl(REPORT_FD, F_GET_SEALS) == 0 ? REPORT_FD : STDERR_FILENO, line, length) < 0)
        return;
}

void phases_start(Phase first)
{
    receive_counters();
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
