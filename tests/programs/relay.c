/* relay STEPS WORD...: does a known amount of work for each `work` and `thread`. After a word that
 * starts a process or an image, that one carries out the rest. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static long steps;

static void *work(void *unused)
{
    for (volatile long step = 0; step < steps; step++)
        continue;
    return nullptr;
}

static void leave_the_rest_to(pid_t child)
{
    int status = 1;
    if (child == 0)
        return;
    waitpid(child, &status, 0);
    _exit(status != 0);
}

static void carry_out(const char *word, char **rest)
{
    if (strcmp(word, "work") == 0) {
        work(nullptr);
    } else if (strcmp(word, "thread") == 0) {
        pthread_t thread;
        pthread_create(&thread, nullptr, work, nullptr);
        pthread_join(thread, nullptr);
    } else if (strcmp(word, "clear-environment") == 0) {
        environ[0] = nullptr;
    } else if (strcmp(word, "exec") == 0) {
        execv(rest[0], rest);
    } else if (strcmp(word, "fexecve") == 0) {
        int fd = open(rest[0], O_RDONLY);
        if (fd >= 0)
            fexecve(fd, rest, environ);
    } else if (strcmp(word, "bad-exec") == 0) {
        execv("/nonexistent", rest);
    } else if (strcmp(word, "raw-exec") == 0) {
        syscall(SYS_execve, rest[0], rest, environ);
    } else if (strcmp(word, "fork") == 0) {
        leave_the_rest_to(fork());
    } else if (strcmp(word, "raw-fork") == 0) {
        leave_the_rest_to((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
    } else if (strcmp(word, "vfork") == 0) {
        // NOLINTNEXTLINE(clang-analyzer-*fork,bugprone-unsafe-functions): it is what is tested
        pid_t child = vfork();
        if (child == 0) {
            execv(rest[0], rest);
            _exit(1);
        }
        leave_the_rest_to(child);
    } else if (strcmp(word, "spawn") == 0) {
        pid_t child = -1;
        posix_spawn(&child, rest[0], nullptr, nullptr, rest, environ);
        leave_the_rest_to(child);
    } else if (strcmp(word, "abandon") == 0) {
        int ready[2];
        char byte = 0;
        if (pipe(ready) != 0)
            abort();
        if (fork() != 0)
            _exit(read(ready[0], &byte, 1) != 1);
        if (write(ready[1], &byte, 1) == 1)
            pause();
    } else {
        abort();
    }
}

int main(int argc, char **argv)
{
    char *program = argv[0], *count = argv[1];
    steps = strtol(count, nullptr, 10);
    for (int i = 2; i < argc; i++) {
        const char *word = argv[i];
        argv[i - 1] = program;
        argv[i] = count;
        carry_out(word, argv + i - 1);
    }
    _exit(0);
}
