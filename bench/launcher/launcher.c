/* Streams are memory files, not pipes: a program never blocks on one, and writing to one wakes
 * nobody while the clock runs. */
#include "launcher.h"

#include "../../drivers/phases.h"
#include "files.h"
#include "interrupt.h"
#include "terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    END_BYTES = 64 << 10,
    OBSERVED_BYTES = 16 << 20,
    CAPTURED_BYTES = 512 << 20,
    QUOTED_BYTES = 2000,
    QUOTED_LINES = 8,
};

/* A memory file, of which only the last `kept_bytes` stay in memory. */
typedef struct {
    int fd;
    off_t kept_bytes;
} Stream;

struct Launcher {
    GPid pid;
    int control;
    int loans[2]; /* our end of a socket, and the end that programs have */
    Stream output, errors, report;
    Terminal *terminal; /* made for the first launch that wants one */
    GBytes *filter;     /* or nullptr */
    gboolean spares_strays, stands_in;
};

static Stream stream_new(off_t kept_bytes)
{
    int fd = memfd_create("startbench", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    fcntl(fd, F_SETFL, O_APPEND);
    return (Stream){.fd = fd, .kept_bytes = kept_bytes};
}

static GString *read_end(int fd, off_t most)
{
    off_t size = lseek(fd, 0, SEEK_END), count = CLAMP(size, 0, most);
    GString *text = g_string_set_size(g_string_new(nullptr), count);
    ssize_t got = pread(fd, text->str, count, size - count);
    return g_string_truncate(text, MAX(got, 0));
}

static void release_all_but_end(Stream stream)
{
    off_t size = lseek(stream.fd, 0, SEEK_END);
    if (size > stream.kept_bytes)
        fallocate(stream.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                  size - stream.kept_bytes);
}

Launcher *launcher_new(Streams streams, GError **error)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) < 0) {
        (void)FAIL(error, "cannot start the launcher: %s", g_strerror(errno));
        return nullptr;
    }
    gboolean observes = streams == STREAMS_OBSERVE, quiet = streams == STREAMS_QUIET;
    g_autoptr(Launcher) launcher = g_new(Launcher, 1);
    *launcher = (Launcher){
        .control = sockets[0],
        .loans = {-1, -1},
        .output = stream_new(observes ? OBSERVED_BYTES : CAPTURED_BYTES),
        .errors = stream_new(observes ? OBSERVED_BYTES : END_BYTES),
        .report = stream_new(END_BYTES),
    };
    socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, launcher->loans);
    g_autofree char *program = own_file("startbench-launcher");
    gboolean started = g_spawn_async_with_pipes_and_fds(
        nullptr, (const char *[]){program, nullptr}, (const char *[]){nullptr},
        G_SPAWN_DO_NOT_REAP_CHILD | (quiet ? G_SPAWN_STDOUT_TO_DEV_NULL : 0), nullptr, nullptr, -1,
        quiet ? -1 : launcher->output.fd, streams == STREAMS_HELPER ? -1 : launcher->errors.fd,
        (int[]){sockets[1], launcher->report.fd, launcher->loans[1]},
        (int[]){CONTROL_FD, REPORT_FD, COUNTERS_FD}, 3, &launcher->pid, nullptr, nullptr, nullptr,
        error);
    close(sockets[1]);
    return started ? g_steal_pointer(&launcher) : nullptr;
}

static void stop(Launcher *launcher)
{
    if (launcher->pid <= 0)
        return;
    kill(launcher->pid, SIGTERM);
    /* Its end is awaited on the socket, since waitpid would take a watched launcher's stops from
     * the thread that has to resume it. */
    LaunchReply ignored;
    while (recv(launcher->control, &ignored, sizeof ignored, 0) > 0)
        continue;
    waitpid(launcher->pid, nullptr, 0);
    launcher->pid = 0;
}

void launcher_free(Launcher *launcher)
{
    stop(launcher);
    close(launcher->control);
    close(launcher->loans[0]);
    close(launcher->loans[1]);
    close(launcher->output.fd);
    close(launcher->errors.fd);
    close(launcher->report.fd);
    g_clear_pointer(&launcher->terminal, terminal_free);
    g_bytes_unref(launcher->filter);
    g_free(launcher);
}

GPid launcher_pid(const Launcher *launcher)
{
    return launcher->pid;
}

void launcher_set_filter(Launcher *launcher, GBytes *filter)
{
    g_bytes_unref(launcher->filter);
    launcher->filter = g_bytes_ref(filter);
}

void launcher_lend_counters(Launcher *launcher, const int *fds, guint count)
{
    alignas(struct cmsghdr) char control[CMSG_SPACE(MAX_COUNTERS * sizeof(int))] = {};
    struct msghdr message = {.msg_control = control,
                             .msg_controllen = CMSG_SPACE(count * sizeof(int))};
    struct cmsghdr *header = (struct cmsghdr *)control;
    *header = (struct cmsghdr){CMSG_LEN(count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), fds, count * sizeof(int));
    sendmsg(launcher->loans[0], &message, MSG_DONTWAIT);
}

void launcher_end_loan(Launcher *launcher)
{
    recv(launcher->loans[1], nullptr, 0, MSG_DONTWAIT);
}

void launcher_spare_strays_once(Launcher *launcher)
{
    launcher->spares_strays = TRUE;
}

void launcher_stand_in(Launcher *launcher)
{
    launcher->stands_in = TRUE;
}

void launcher_rest(Launcher *launcher)
{
    send(launcher->control, &(LaunchRequest){}, sizeof(LaunchRequest), MSG_NOSIGNAL);
}

GString *launcher_output(const Launcher *launcher)
{
    return read_end(launcher->output.fd, launcher->output.kept_bytes);
}

GString *launcher_errors(const Launcher *launcher)
{
    return read_end(launcher->errors.fd, launcher->errors.kept_bytes);
}

GString *launcher_report(const Launcher *launcher)
{
    return read_end(launcher->report.fd, launcher->report.kept_bytes);
}

static guint32 append_strings(GString *message, const char *const *strings)
{
    guint32 count = 0;
    for (; strings[count]; count++)
        g_string_append_len(message, strings[count], (gssize)strlen(strings[count]) + 1);
    return count;
}

static gboolean send_request(Launcher *launcher, const Launch *launch, GError **error)
{
    LaunchRequest request = {.spares_strays = launcher->spares_strays,
                             .reads_schedule = launch->reads_schedule,
                             .stands_in = launcher->stands_in};
    launcher->spares_strays = FALSE;
    g_autoptr(GString) message = g_string_set_size(g_string_new(nullptr), sizeof request);
    if (launcher->filter) {
        gsize size;
        const char *steps = g_bytes_get_data(launcher->filter, &size);
        g_string_append_len(message, steps, (gssize)size);
        request.filter_steps = size / sizeof(struct sock_filter);
    }
    const char *paths[REQUEST_PATHS + 1] = {
        [REQUEST_FILE] = launch->file,
        [REQUEST_DIRECTORY] = launch->directory ? launch->directory : "",
        [REQUEST_INPUT] = launch->conditions.input ? launch->conditions.input : "",
        [REQUEST_TERMINAL] = launch->conditions.tty ? terminal_path(launcher->terminal) : "",
    };
    append_strings(message, paths);
    request.argument_count = append_strings(message, (const char **)launch->arguments);
    request.variable_count = append_strings(message, (const char **)launch->environment);
    request.bytes = message->len - sizeof request;
    if (message->len > MAX_REQUEST_BYTES ||
        request.argument_count + request.variable_count > MAX_REQUEST_STRINGS)
        return FAIL(error, "has too long a command and environment");
    memcpy(message->str, &request, sizeof request);
    if (ftruncate(launcher->output.fd, 0) || ftruncate(launcher->errors.fd, 0) ||
        ftruncate(launcher->report.fd, 0) ||
        send(launcher->control, message->str, message->len, MSG_NOSIGNAL) != (gssize)message->len)
        return FAIL(error, "could not be handed to the launcher: %s", g_strerror(errno));
    return TRUE;
}

/* Whether the reply came within a tick. A terminal holds little, so it is emptied meanwhile. */
static gboolean reply_is_ready(Launcher *launcher)
{
    struct pollfd sources[] = {
        {.fd = launcher->control, .events = POLLIN},
        {.fd = launcher->terminal ? terminal_fd(launcher->terminal) : -1, .events = POLLIN},
    };
    poll(sources, G_N_ELEMENTS(sources), TICK_MS);
    if (launcher->terminal)
        terminal_drain(launcher->terminal, launcher->errors.fd);
    return sources[0].revents != 0;
}

static gboolean await_reply(Launcher *launcher, double timeout_s, LaunchReply *reply,
                            gboolean *timed_out, GError **error)
{
    gint64 start_us = g_get_monotonic_time();
    while (!reply_is_ready(launcher)) {
        if (interrupt_signal()) {
            stop(launcher);
            return FAIL(error, "was interrupted");
        }
        release_all_but_end(launcher->output);
        release_all_but_end(launcher->errors);
        release_all_but_end(launcher->report);
        if (timeout_s > 0 && (double)(g_get_monotonic_time() - start_us) > timeout_s * 1e6) {
            *timed_out = TRUE;
            kill(launcher->pid, SIGUSR1);
        }
    }
    if (recv(launcher->control, reply, sizeof *reply, MSG_WAITALL) != sizeof *reply)
        return FAIL(error, "was lost: the launcher was killed");
    return TRUE;
}

static void quote_stderr(const Launcher *launcher, GString *message)
{
    g_autoptr(GString) end = read_end(launcher->errors.fd, QUOTED_BYTES);
    g_autofree char *text = g_strstrip(g_utf8_make_valid(end->str, (gssize)end->len));
    char *start = text + strlen(text);
    for (int lines = 0; start > text && (start[-1] != '\n' || ++lines < QUOTED_LINES);)
        start--;
    if (*start)
        g_string_append_printf(message, "\nIts stderr ends:\n%s", start);
}

static void describe_ending(const Conditions *conditions, int status, gboolean timed_out,
                            GString *message)
{
    if (timed_out)
        g_string_printf(message, "did not end within %g s (see --timeout)", conditions->timeout_s);
    else if (WIFSIGNALED(status))
        g_string_printf(message, "was killed by signal %d (%s)", WTERMSIG(status),
                        g_strsignal(WTERMSIG(status)));
    else if (conditions->expected_exit)
        g_string_printf(message, "exited with status %d, not the %d of --expect-exit",
                        WEXITSTATUS(status), conditions->expected_exit);
    else
        g_string_printf(message, "exited with status %d", WEXITSTATUS(status));
}

gboolean launcher_run(Launcher *launcher, Launch *launch, LaunchReply *reply, GError **error)
{
    const Conditions *conditions = &launch->conditions;
    gboolean timed_out = FALSE;
    *reply = (LaunchReply){};
    if (!launch_resolve(launch, error)) {
        g_prefix_error(error, "could not be started: ");
        return FALSE;
    }
    if (conditions->tty && !launcher->terminal && !(launcher->terminal = terminal_new(error)))
        return FALSE;
    if (!send_request(launcher, launch, error) ||
        !await_reply(launcher, conditions->timeout_s, reply, &timed_out, error))
        return FALSE;
    if (reply->start_errno)
        return FAIL(error, "could not be started: %s", g_strerror(reply->start_errno));
    if (WIFEXITED(reply->status) && WEXITSTATUS(reply->status) == conditions->expected_exit)
        return TRUE;
    g_autoptr(GString) message = g_string_new(nullptr);
    describe_ending(conditions, reply->status, timed_out, message);
    quote_stderr(launcher, message);
    g_set_error_literal(error, STARTBENCH_ERROR, timed_out ? LAUNCH_TIMED_OUT : 0, message->str);
    return FALSE;
}

GString *launch_for_output(Launch *launch, Streams streams, GError **error)
{
    if (!launch_resolve(launch, error))
        return nullptr;
    g_autoptr(Launcher) launcher = launcher_new(streams, error);
    if (!launcher)
        return nullptr;
    LaunchReply reply;
    if (launcher_run(launcher, launch, &reply, error))
        return launcher_output(launcher);
    g_prefix_error(error, "%s ", launch->arguments[0]);
    return nullptr;
}

static gint64 to_ns(struct timeval time)
{
    return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

gint64 reply_wall_ns(const LaunchReply *reply)
{
    return reply->end_ns - reply->start_ns;
}

gint64 reply_user_ns(const LaunchReply *reply)
{
    return to_ns(reply->usage.ru_utime);
}

gint64 reply_system_ns(const LaunchReply *reply)
{
    return to_ns(reply->usage.ru_stime);
}
