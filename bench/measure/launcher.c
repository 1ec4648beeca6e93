/* Streams are memory files, not pipes: a program never blocks on one, and writing to one wakes
 * nobody while the clock runs. */
#include "launcher.h"

#include "../../drivers/phases.h"
#include "files.h"
#include "interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    KEPT_BYTES = 64 << 10,
    QUOTED_BYTES = 2000,
    QUOTED_LINES = 8,
};

struct Launcher {
    GPid pid;
    int control, output, errors, report;
};

static int memory_file(void)
{
    int fd = memfd_create("startbench", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    fcntl(fd, F_SETFL, O_APPEND);
    return fd;
}

Launcher *launcher_new(Streams streams, GError **error)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) < 0) {
        (void)FAIL(error, "cannot start the launcher: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(Launcher) launcher = g_new(Launcher, 1);
    *launcher = (Launcher){0, sockets[0], memory_file(), memory_file(), memory_file()};
    g_autofree char *program = own_file("startbench-launcher");
    gboolean quiet = streams == STREAMS_QUIET;
    gboolean started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *[]){program, NULL}, (const char *[]){NULL},
        G_SPAWN_DO_NOT_REAP_CHILD | (quiet ? G_SPAWN_STDOUT_TO_DEV_NULL : 0), NULL, NULL, -1,
        quiet ? -1 : launcher->output, streams == STREAMS_HELPER ? -1 : launcher->errors,
        (int[]){sockets[1], launcher->report}, (int[]){CONTROL_FD, REPORT_FD}, 2, &launcher->pid,
        NULL, NULL, NULL, error);
    close(sockets[1]);
    return started ? g_steal_pointer(&launcher) : NULL;
}

static void stop(Launcher *launcher)
{
    if (launcher->pid > 0) {
        kill(launcher->pid, SIGTERM);
        waitpid(launcher->pid, NULL, 0);
    }
    launcher->pid = 0;
}

void launcher_free(Launcher *launcher)
{
    stop(launcher);
    close(launcher->control);
    close(launcher->output);
    close(launcher->errors);
    close(launcher->report);
    g_free(launcher);
}

GPid launcher_pid(const Launcher *launcher)
{
    return launcher->pid;
}

static GString *read_end(int fd, off_t most)
{
    off_t size = lseek(fd, 0, SEEK_END), count = CLAMP(size, 0, most);
    GString *text = g_string_set_size(g_string_new(NULL), count);
    ssize_t got = pread(fd, text->str, count, size - count);
    return g_string_truncate(text, MAX(got, 0));
}

GString *launcher_output(const Launcher *launcher)
{
    return read_end(launcher->output, MAX_RESULT_BYTES);
}

GString *launcher_report(const Launcher *launcher)
{
    return read_end(launcher->report, KEPT_BYTES);
}

static void release_all_but_end(int fd)
{
    off_t size = lseek(fd, 0, SEEK_END);
    if (size > KEPT_BYTES)
        fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, size - KEPT_BYTES);
}

static guint32 append_strings(GString *message, char *const *strings)
{
    guint32 count = 0;
    for (; strings[count]; count++)
        g_string_append_len(message, strings[count], (gssize)strlen(strings[count]) + 1);
    return count;
}

static gboolean send_request(Launcher *launcher, const Launch *launch, GError **error)
{
    LaunchRequest request;
    g_autoptr(GString) message = g_string_set_size(g_string_new(NULL), sizeof request);
    append_strings(message,
                   (char *[]){launch->file, launch->directory ? launch->directory : "", NULL});
    request.argument_count = append_strings(message, launch->arguments);
    request.variable_count = append_strings(message, launch->environment);
    request.bytes = message->len - sizeof request;
    if (message->len > MAX_REQUEST_BYTES ||
        request.argument_count + request.variable_count > MAX_REQUEST_STRINGS)
        return FAIL(error, "has too long a command and environment");
    memcpy(message->str, &request, sizeof request);
    if (ftruncate(launcher->output, 0) || ftruncate(launcher->errors, 0) ||
        ftruncate(launcher->report, 0) ||
        send(launcher->control, message->str, message->len, MSG_NOSIGNAL) != (gssize)message->len)
        return FAIL(error, "could not be handed to the launcher: %s", g_strerror(errno));
    return TRUE;
}

static gboolean await_reply(Launcher *launcher, double timeout_s, LaunchReply *reply,
                            gboolean *timed_out, GError **error)
{
    gint64 start_us = g_get_monotonic_time();
    struct pollfd control = {launcher->control, POLLIN, 0};
    while (poll(&control, 1, TICK_MS) <= 0) {
        if (interrupt_signal()) {
            stop(launcher);
            return FAIL(error, "was interrupted");
        }
        release_all_but_end(launcher->errors);
        release_all_but_end(launcher->report);
        if (timeout_s > 0 && (double)(g_get_monotonic_time() - start_us) > timeout_s * 1e6) {
            *timed_out = TRUE;
            kill(launcher->pid, SIGUSR1);
        }
    }
    if (recv(launcher->control, reply, sizeof *reply, MSG_WAITALL) != sizeof *reply)
        return FAIL(error, "was lost: the launcher was killed");
    *timed_out = *timed_out && reply->status != 0;
    return TRUE;
}

static void quote_stderr(const Launcher *launcher, GString *message)
{
    g_autoptr(GString) end = read_end(launcher->errors, QUOTED_BYTES);
    g_autofree char *text = g_strstrip(g_utf8_make_valid(end->str, (gssize)end->len));
    char *start = text + strlen(text);
    for (int lines = 0; start > text && (start[-1] != '\n' || ++lines < QUOTED_LINES);)
        start--;
    if (*start)
        g_string_append_printf(message, "; its stderr ends:\n%s", start);
}

gboolean launcher_run(Launcher *launcher, const Launch *launch, double timeout_s,
                      LaunchReply *reply, GError **error)
{
    gboolean timed_out = FALSE;
    if (!send_request(launcher, launch, error) ||
        !await_reply(launcher, timeout_s, reply, &timed_out, error))
        return FALSE;
    if (reply->start_errno)
        return FAIL(error, "could not be started: %s", g_strerror(reply->start_errno));
    if (reply->status == 0)
        return launch_is_current(launch, error);
    g_autoptr(GString) message = g_string_new(NULL);
    if (timed_out)
        g_string_printf(message, "did not end within %g s (see --timeout)", timeout_s);
    else if (WIFSIGNALED(reply->status))
        g_string_printf(message, "was killed by signal %d (%s)", WTERMSIG(reply->status),
                        g_strsignal(WTERMSIG(reply->status)));
    else
        g_string_printf(message, "exited with status %d", WEXITSTATUS(reply->status));
    quote_stderr(launcher, message);
    return FAIL(error, "%s", message->str);
}

GString *run_for_output(const char *const *arguments, const char *const *variables,
                        const char *directory, Streams streams, GError **error)
{
    g_autoptr(Launch) launch = launch_new(arguments, variables, TRUE, directory, error);
    g_autoptr(Launcher) launcher = launch ? launcher_new(streams, error) : NULL;
    LaunchReply reply;
    if (!launcher)
        return NULL;
    if (launcher_run(launcher, launch, 0, &reply, error))
        return launcher_output(launcher);
    g_prefix_error(error, "%s ", arguments[0]);
    return NULL;
}
