#include "interrupt.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t arrived;

static void remember(int number)
{
    arrived = number;
}

void interrupt_catch()
{
    struct sigaction action = {.sa_handler = remember, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    sigaction(SIGHUP, nullptr, &hangup);
    if (hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaction(SIGHUP, &action, nullptr);
}

int interrupt_signal()
{
    return arrived;
}
