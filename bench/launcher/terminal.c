#include "terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <stdlib.h>
#include <unistd.h>

struct Terminal {
    int ours;
    int theirs; /* held open, or `ours` would report a hang-up between programs */
    char path[64];
};

Terminal *terminal_new(GError **error)
{
    Terminal terminal;
    struct winsize size = {.ws_row = 24, .ws_col = 80};
    if (openpty(&terminal.ours, &terminal.theirs, nullptr, nullptr, &size) < 0) {
        (void)FAIL(error, "could not be given a terminal: %s", g_strerror(errno));
        return nullptr;
    }
    ptsname_r(terminal.ours, terminal.path, sizeof terminal.path);
    fcntl(terminal.ours, F_SETFL, O_NONBLOCK);
    return g_memdup2(&terminal, sizeof terminal);
}

void terminal_free(Terminal *terminal)
{
    close(terminal->ours);
    close(terminal->theirs);
    g_free(terminal);
}

const char *terminal_path(const Terminal *terminal)
{
    return terminal->path;
}

int terminal_fd(const Terminal *terminal)
{
    return terminal->ours;
}

void terminal_drain(Terminal *terminal, int destination)
{
    /* Bounded, so that a program that never stops writing still meets its timeout. */
    enum {
        MOST_CHUNKS = 64
    };
    char chunk[4096];
    for (int i = 0; i < MOST_CHUNKS; i++) {
        ssize_t count = read(terminal->ours, chunk, sizeof chunk);
        if (count <= 0 || write(destination, chunk, count) != count)
            return;
    }
}
