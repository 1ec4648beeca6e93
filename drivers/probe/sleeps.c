/* A signal cuts these calls short, and C code often does not make them again. So the sampler's
 * signal is held back until they return. */
#include "probe.h"

#include <dlfcn.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

#define UNDISTURBED(type, name, parameters, arguments)                                             \
    [[gnu::visibility("default")]] type name parameters                                            \
    {                                                                                              \
        typeof(name) *real = dlsym(RTLD_NEXT, #name);                                              \
        bool is_held = sampler_hold_signal();                                                      \
        type result = real arguments;                                                              \
        if (is_held)                                                                               \
            sampler_release_signal();                                                              \
        return result;                                                                             \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
UNDISTURBED(unsigned, sleep, (unsigned seconds), (seconds))
UNDISTURBED(int, usleep, (useconds_t microseconds), (microseconds))
UNDISTURBED(int, nanosleep, (const struct timespec *time, struct timespec *left), (time, left))
UNDISTURBED(int, clock_nanosleep,
            (clockid_t clock, int flags, const struct timespec *time, struct timespec *left),
            (clock, flags, time, left))
UNDISTURBED(int, poll, (struct pollfd files[], nfds_t count, int ms), (files, count, ms))
UNDISTURBED(int, select,
            (int count, fd_set *reading, fd_set *writing, fd_set *failing, struct timeval *time),
            (count, reading, writing, failing, time))
UNDISTURBED(int, epoll_wait, (int set, struct epoll_event *events, int most, int ms),
            (set, events, most, ms))
UNDISTURBED(int, sem_timedwait, (sem_t * semaphore, const struct timespec *end), (semaphore, end))
UNDISTURBED(int, sem_clockwait, (sem_t * semaphore, clockid_t clock, const struct timespec *end),
            (semaphore, clock, end))
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
