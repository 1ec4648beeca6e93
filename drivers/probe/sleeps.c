/* A signal cuts these calls short, and C code often does not make them again. So the sampler's
 * signal is held back until they return. */
#undef _FORTIFY_SOURCE /* its inline versions would clash with these */
#include "probe.h"

#include <dlfcn.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

/* NOLINTBEGIN(*-parameter-name, *-reserved-identifier, *-macro-parentheses) */

/* Each is looked up as the probe loads: later, another thread may hold the loader's lock. */
#define UNDISTURBED(type, name, parameters, arguments)                                             \
    static type(*real_##name) parameters;                                                          \
    [[gnu::constructor]] static void find_##name()                                                 \
    {                                                                                              \
        real_##name = dlsym(RTLD_NEXT, #name);                                                     \
    }                                                                                              \
    [[gnu::visibility("default")]] type name parameters                                            \
    {                                                                                              \
        if (!real_##name)                                                                          \
            find_##name();                                                                         \
        bool is_held = sampler_hold_signal();                                                      \
        type result = real_##name arguments;                                                       \
        if (is_held)                                                                               \
            sampler_release_signal();                                                              \
        return result;                                                                             \
    }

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
UNDISTURBED(int, thrd_sleep, (const struct timespec *time, struct timespec *left), (time, left))
UNDISTURBED(int, pause, (), ())
/* What _FORTIFY_SOURCE makes of poll. */
UNDISTURBED(int, __poll_chk, (struct pollfd files[], nfds_t count, int ms, size_t size),
            (files, count, ms, size))
UNDISTURBED(int, ppoll,
            (struct pollfd files[], nfds_t count, const struct timespec *time,
             const sigset_t *mask),
            (files, count, time, mask))
UNDISTURBED(int, pselect,
            (int count, fd_set *reading, fd_set *writing, fd_set *failing,
             const struct timespec *time, const sigset_t *mask),
            (count, reading, writing, failing, time, mask))
/* NOLINTEND(*-parameter-name, *-reserved-identifier, *-macro-parentheses) */
