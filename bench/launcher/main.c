/* Starts, times and cleans up after one process at a time.
 *
 * It is a separate, static program because a child's ru_maxrss starts at its parent's peak.
 * Children inherit its streams. SIGUSR1 kills the current child; SIGTERM, which also arrives when
 * startbench dies, kills it and ends the launcher. No descendant outlives its sample. */
#include "protocol.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static LaunchRequest request;
static _Alignas(struct sock_filter) char bytes[MAX_REQUEST_BYTES];
static char *strings[REQUEST_PATHS + MAX_REQUEST_STRINGS + 2];
/* The child writes to these while it still shares this memory. */
static LaunchReply reply;
static volatile sig_atomic_t child, ending;

static int64_t now_ns()
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void on_signal(int number)
{
    if (child > 0) {
        kill(-child, SIGKILL);
        kill(child, SIGKILL);
    }
    if (number == SIGTERM) {
        ending = 1;
        shutdown(CONTROL_FD, SHUT_RD);
    }
}

/* The start of /proc/PID/NAME, or "". It is valid until the next call. */
static const char *process_file(pid_t pid, const char *name)
{
    static char line[512];
    snprintf(line, sizeof line, "/proc/%d/%s", pid, name);
    int fd = open(line, O_RDONLY);
    ssize_t count = fd < 0 ? 0 : read(fd, line, sizeof line - 1);
    if (fd >= 0)
        close(fd);
    line[count > 0 ? count : 0] = '\0';
    return line;
}

static pid_t parent_of(pid_t pid)
{
    const char *name_end = strrchr(process_file(pid, "stat"), ')');
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), nullptr, 10) : 0;
}

typedef struct {
    int64_t running_ns, queued_ns;
} Schedule;

static Schedule schedule_of(pid_t pid)
{
    char *rest;
    int64_t running_ns = strtoll(process_file(pid, "schedstat"), &rest, 10);
    return (Schedule){.running_ns = running_ns, .queued_ns = strtoll(rest, nullptr, 10)};
}

/* Leaves the program a zombie, whose schedule can still be read. On a busy CPU the launcher learns
 * of the end only when its own turn comes, and that wait is not the program's either. */
static void await_schedule(pid_t pid, int64_t born_ns)
{
    Schedule before = schedule_of(getpid());
    waitid(P_PID, pid, &(siginfo_t){}, WEXITED | WNOWAIT);
    reply.end_ns = now_ns();
    int64_t late_ns = schedule_of(getpid()).queued_ns - before.queued_ns;
    Schedule program = schedule_of(pid);
    int64_t own_ns = reply.end_ns - late_ns - born_ns - program.queued_ns;
    reply.running_ns = program.running_ns;
    if (program.running_ns)
        reply.own_ns = own_ns > program.running_ns ? own_ns : program.running_ns;
}

/* A server of workers, such as multiprocessing's forkserver, is left running with their usage. */
static pid_t reap(int options)
{
    struct rusage usage, *total = &reply.usage;
    pid_t pid = wait4(-1, nullptr, options | __WALL, &usage);
    if (pid <= 0)
        return pid;
    timeradd(&total->ru_utime, &usage.ru_utime, &total->ru_utime);
    timeradd(&total->ru_stime, &usage.ru_stime, &total->ru_stime);
    if (usage.ru_maxrss > total->ru_maxrss)
        total->ru_maxrss = usage.ru_maxrss;
    total->ru_minflt += usage.ru_minflt;
    total->ru_majflt += usage.ru_majflt;
    total->ru_inblock += usage.ru_inblock;
    total->ru_nvcsw += usage.ru_nvcsw;
    total->ru_nivcsw += usage.ru_nivcsw;
    return pid;
}

/* Orphans become our children, so killing children until there are none gets them all. */
static void kill_strays()
{
    for (pid_t reaped; (reaped = reap(WNOHANG)) >= 0;) {
        if (reaped)
            continue;
        int killed = 0;
        DIR *processes = opendir("/proc");
        for (struct dirent *entry; processes && (entry = readdir(processes));) {
            pid_t pid = (pid_t)strtol(entry->d_name, nullptr, 10);
            if (pid > 0 && parent_of(pid) == getpid())
                killed += kill(pid, SIGKILL) == 0;
        }
        if (processes)
            closedir(processes);
        if (!killed)
            return; /* they have become another user's */
        reap(0);
    }
}

/* A session of its own makes the terminal the program's /dev/tty, with it in the foreground. */
static int attach_terminal(const char *path)
{
    int fd = open(path, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 || setsid() < 0 || ioctl(fd, TIOCSCTTY, 0) < 0)
        return -1;
    return dup2(fd, STDOUT_FILENO) < 0 ? -1 : dup2(fd, STDERR_FILENO);
}

static int install_filter()
{
    struct sock_fprog filter = {request.filter_steps, (struct sock_filter *)bytes};
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
        return 0;
    /* Any user but root must first give up setuid programs. */
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

static int set_up_child()
{
    const char *terminal = strings[REQUEST_TERMINAL], *input = strings[REQUEST_INPUT];
    if ((*terminal ? attach_terminal(terminal) : setpgid(0, 0)) < 0)
        return -1;
    if (*input) {
        int opened = open(input, O_RDONLY | O_CLOEXEC);
        if (opened < 0 || dup2(opened, STDIN_FILENO) < 0)
            return -1;
    }
    if (*strings[REQUEST_DIRECTORY] && chdir(strings[REQUEST_DIRECTORY]) < 0)
        return -1;
    return request.filter_steps ? install_filter() : 0;
}

[[noreturn]] static void become(char **arguments, char **variables)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    child = getpid();
    if (!ending && set_up_child() == 0) {
        reply.start_ns = now_ns();
        execve(strings[REQUEST_FILE], arguments, variables);
    }
    reply.start_errno = errno;
    _exit(127);
}

static void launch(char **arguments, char **variables)
{
    reply = (LaunchReply){};
    int64_t born_ns = now_ns();
    /* fork would copy page tables, to be torn down on the clock. */
    // NOLINTBEGIN(clang-analyzer-*fork,bugprone-unsafe-functions)
    pid_t pid = vfork();
    if (pid == 0)
        become(arguments, variables);
    // NOLINTEND(clang-analyzer-*fork,bugprone-unsafe-functions)
    if (pid < 0) {
        reply.start_errno = errno;
        return;
    }
    if (request.reads_schedule)
        await_schedule(pid, born_ns);
    wait4(pid, &reply.status, 0, &reply.usage);
    if (!request.reads_schedule)
        reply.end_ns = now_ns();
    child = 0;
    if (!request.spares_strays) {
        kill(-pid, SIGKILL);
        kill_strays();
    }
}

/* Competes for the core and its caches, as the program did. */
static void stand_in()
{
    enum {
        WORDS = 1 << 20, /* more than a core's own cache holds, as an interpreter's heap is */
        STEPS_BETWEEN_LOOKS = 10000,
    };
    static volatile uint32_t ballast[WORDS];
    static uint32_t place;
    struct pollfd control = {CONTROL_FD, POLLIN, 0};
    while (poll(&control, 1, 0) == 0) {
        for (int step = 0; step < STEPS_BETWEEN_LOOKS; step++) {
            place = place * 1664525 + 1013904223;
            ballast[(place >> 8) % WORDS]++;
        }
    }
}

static int serve_one()
{
    if (request.stands_in)
        stand_in();
    if (recv(CONTROL_FD, &request, sizeof request, MSG_WAITALL) != sizeof request)
        return 0;
    if (!request.bytes)
        return 1;
    if (recv(CONTROL_FD, bytes, request.bytes, MSG_WAITALL) != request.bytes)
        return 0;
    uint32_t arguments_end = REQUEST_PATHS + request.argument_count;
    uint32_t end = arguments_end + 1 + request.variable_count;
    char *text = bytes + request.filter_steps * sizeof(struct sock_filter);
    for (uint32_t i = 0; i <= end; i++) {
        strings[i] = i == arguments_end || i == end ? nullptr : text;
        text += strings[i] ? strlen(text) + 1 : 0;
    }
    launch(strings + REQUEST_PATHS, strings + arguments_end + 1);
    return !ending && send(CONTROL_FD, &reply, sizeof reply, MSG_NOSIGNAL) == sizeof reply;
}

int main()
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    sigaction(SIGUSR1, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    signal(SIGCHLD, SIG_DFL);
    setsid(); /* Ctrl-C is for startbench alone */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    struct pollfd control = {CONTROL_FD, 0, 0};
    if (fcntl(CONTROL_FD, F_SETFD, FD_CLOEXEC) < 0 || poll(&control, 1, 0) != 0)
        return 2; /* started by hand, or startbench has died already */
    while (serve_one())
        continue;
    kill_strays();
    return 0;
}
