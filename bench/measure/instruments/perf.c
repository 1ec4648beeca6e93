#include "perf.h"

#include <math.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PERF_CONTROL_FD = 3,
    ANSWER_TIMEOUT_MS = 20000,
};

struct Perf {
    GPid pid;
    int control;
    char *file;
};

static void die_with_parent(gpointer data)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static gboolean obey(const Perf *perf, const char *order)
{
    char answer[8];
    struct pollfd control = {perf->control, POLLIN, 0};
    return send(perf->control, order, strlen(order), MSG_NOSIGNAL) > 0 &&
           poll(&control, 1, ANSWER_TIMEOUT_MS) > 0 &&
           recv(perf->control, answer, sizeof answer, 0) > 0;
}

Perf *perf_attach(GPid launcher, gint64 period_ns, const char *file, GError **error)
{
    int sockets[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets);
    g_autoptr(Perf) perf = g_memdup2(&(Perf){0, sockets[0], g_strdup(file)}, sizeof(Perf));
    g_autofree char *pid = g_strdup_printf("--pid=%d", launcher);
    g_autofree char *period = g_strdup_printf("--count=%" G_GINT64_FORMAT, period_ns);
    /* cpu-clock needs no hardware counter. Without build ids, perf leaves nothing in ~/.debug. */
    const char *command[] = {"perf",
                             "record",
                             "--event=cpu-clock",
                             period,
                             pid,
                             "--clockid=CLOCK_MONOTONIC",
                             "--delay=-1",
                             "--control=fd:3,3",
                             "--no-buildid",
                             "--no-buildid-cache",
                             "--no-bpf-event",
                             "--output",
                             file,
                             nullptr};
    gboolean started = g_spawn_async_with_pipes_and_fds(
        nullptr, command, nullptr,
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
            G_SPAWN_STDERR_TO_DEV_NULL,
        die_with_parent, nullptr, -1, -1, -1, &sockets[1], (int[]){PERF_CONTROL_FD}, 1, &perf->pid,
        nullptr, nullptr, nullptr, nullptr);
    close(sockets[1]);
    if (started && obey(perf, "enable\n"))
        return g_steal_pointer(&perf);
    (void)FAIL(error, started ? "perf could not record (see kernel.perf_event_paranoid)"
                              : "perf is not installed (linux-perf on Debian)");
    return nullptr;
}

static void stop(Perf *perf, int number)
{
    if (perf->pid > 0) {
        kill(perf->pid, number);
        waitpid(perf->pid, nullptr, 0);
    }
    perf->pid = 0;
}

void perf_free(Perf *perf)
{
    stop(perf, SIGKILL);
    close(perf->control);
    unlink(perf->file);
    g_free(perf->file);
    g_free(perf);
}

/* "  81.123456789:   7f00aa function (file)" */
static void parse_line(char *line, PerfSampleFunction take, void *data)
{
    char *at;
    double seconds = g_ascii_strtod(line, &at);
    if (*at != ':' || !(seconds > 0 && seconds < 9e9))
        return;
    g_ascii_strtoull(at + 1, &at, 16);
    char *file = strstr(at, " (");
    if (!file || !g_str_has_suffix(file, ")"))
        return;
    file[strlen(file) - 1] = '\0';
    *file = '\0';
    take(llround(seconds * 1e9), g_strchug(at), file + 2, data);
}

void perf_parse(char *text, PerfSampleFunction take, void *data)
{
    for (char *line; (line = strsep(&text, "\n"));)
        parse_line(line, take, data);
}

gboolean perf_finish(Perf *perf, PerfSampleFunction take, void *data, GError **error)
{
    /* Samples missing from a recording that ended early would pass for time spent waiting. */
    if (!obey(perf, "disable\n"))
        return FAIL(error, "perf stopped recording early: is the cache's disk full?");
    stop(perf, SIGINT);
    const char *command[] = {"perf", "script", "--input", perf->file, "--fields=time,ip,sym,dso",
                             "--ns", nullptr};
    g_autoptr(Launch) launch = launch_new(command);
    /* perf would otherwise look for missing symbols on the network. */
    launch_set(launch, "DEBUGINFOD_URLS", "");
    g_autoptr(GString) text = launch_for_output(launch, STREAMS_CAPTURE, error);
    if (text)
        perf_parse(text->str, take, data);
    return text != nullptr;
}
