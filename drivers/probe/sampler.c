/* Logs the main thread's stack about once a millisecond, and how long it has waited since.
 *
 * A timer sends a signal, and Python calls its handler at the next safe point: after a call, in a
 * loop, or as a function begins. The handler starts the timer again. */
#include "probe.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Nobody uses it, and by default it is ignored, so one that outlives an exec does no harm. */
    TICK_SIGNAL = SIGURG,
    LEAST_INTERVAL_NS = 700000,
    /* In a longer run the interval grows, so that the log does not. */
    TICKS_PER_RUN = 2000,
    NS_PER_S = 1000000000,
};

/* How a frame object begins in a free-threaded build. */
typedef struct {
    uintptr_t owner;
    uint32_t flags, local_references;
    ssize_t shared_references;
    PyObject *type, *caller;
    void *data;
} FreeThreadedFrame;

static bool is_running;
static int timer;
static __thread bool is_main_thread;
static uint64_t started_ns, last_ns, last_cpu_ns;
static long last_switches;

/* The frame of the module whose body is running, or nullptr. A body may go for many lines without a
 * safe point, so the signal itself notes how far it has come. */
static PyObject *volatile body;
static bool seeks_body;
static volatile sig_atomic_t has_fired, body_position;

/* An offset in the bytecode, or on 3.10 a line; or -1. In a free-threaded build PyFrame_GetLasti
 * takes a lock, and within a signal handler that can deadlock. */
static int position_in_body()
{
    if (!body)
        return -1;
    if (_Py_DecRefShared)
        return PyUnstable_InterpreterFrame_GetLasti(((FreeThreadedFrame *)body)->data);
    return PyFrame_GetLasti ? PyFrame_GetLasti(body) : PyFrame_GetLineNumber(body);
}

static void on_signal(int number)
{
    int interrupted_errno = errno;
    body_position = position_in_body();
    has_fired = 1;
    PyErr_SetInterruptEx(number);
    errno = interrupted_errno;
}

/* Returns whether it was blocked before. */
static bool mask_signal(int how)
{
    sigset_t ours, before;
    sigemptyset(&ours);
    sigaddset(&ours, TICK_SIGNAL);
    sigprocmask(how, &ours, &before);
    return sigismember(&before, TICK_SIGNAL);
}

bool sampler_hold_signal()
{
    return is_running && is_main_thread && !mask_signal(SIG_BLOCK);
}

void sampler_release_signal()
{
    mask_signal(SIG_UNBLOCK);
}

static uint64_t cpu_ns()
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * (uint64_t)NS_PER_S + now.tv_nsec;
}

/* Time off the CPU is a wait only if the thread gave the CPU up itself. */
static uint64_t waited_ns()
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    uint64_t now_ns = log_now_ns(), now_cpu_ns = cpu_ns();
    int64_t off_ns = (int64_t)(now_ns - last_ns) - (int64_t)(now_cpu_ns - last_cpu_ns);
    bool has_waited = usage.ru_nvcsw != last_switches && off_ns > 0;
    last_ns = now_ns;
    last_cpu_ns = now_cpu_ns;
    last_switches = usage.ru_nvcsw;
    return has_waited ? off_ns : 0;
}

/* The clock's last digits vary the interval, or each run would be sampled at the same lines. */
static void start_timer()
{
    uint64_t ns = LEAST_INTERVAL_NS + (last_ns - started_ns) / TICKS_PER_RUN;
    ns += ns * (last_ns % 61) / 100;
    struct itimerspec once = {
        .it_value = {.tv_sec = (time_t)(ns / NS_PER_S), .tv_nsec = (long)(ns % NS_PER_S)}};
    syscall(SYS_timer_settime, timer, 0, &once, nullptr);
}

static const char *stack_at_signal(Stack *stack, bool body_has_ended)
{
    if (!body || body_position < 0)
        return stack_capture(stack, STACK_OF_SAMPLE);
    PyObject *code = PyFrame_GetCode(body);
    int line = PyFrame_GetLasti ? PyCode_Addr2Line(code, body_position) : body_position;
    if (body_has_ended || line != PyFrame_GetLineNumber(body))
        stack_of_one_frame(stack, code, line);
    else
        stack_capture(stack, STACK_OF_SAMPLE);
    Py_DecRef(code);
    return stack->text;
}

static void tick(bool body_has_ended)
{
    if (!has_fired || !is_running || !log_is_timed())
        return;
    has_fired = 0;
    Stack stack;
    char wait[NUMBER_BYTES];
    text_of_number(waited_ns(), wait);
    log_record(RECORD_TICK, stack_at_signal(&stack, body_has_ended), wait, nullptr);
    start_timer();
}

static PyObject *on_safe_point(PyObject *self, PyObject *args, PyObject *keywords)
{
    PyObject *frame = seeks_body ? PyEval_GetFrame() : nullptr;
    seeks_body = false;
    if (frame && !body && frame_is_module_body(frame)) {
        Py_IncRef(frame);
        body_position = -1;
        body = frame;
    }
    tick(false);
    return Py_BuildValue("");
}

/* If the last search got no answer, the program has taken the signal for itself. */
void sampler_expect_body()
{
    if (!is_running || seeks_body)
        return;
    seeks_body = true;
    PyErr_SetInterruptEx(TICK_SIGNAL);
}

static void replace_body(PyObject *frame)
{
    PyObject *old = body;
    body = frame;
    body_position = -1;
    Py_DecRef(old);
}

static PyObject *run_body(PyObject *original, PyObject *args, PyObject *keywords)
{
    if (!is_main_thread)
        return PyObject_Call(original, args, keywords);
    PyObject *outer = body;
    body = nullptr;
    sampler_expect_body();
    PyObject *result = PyObject_Call(original, args, keywords);
    if (result)
        tick(true);
    replace_body(outer);
    return result;
}

static bool install_handlers()
{
    static PyMethodDef handler = {"sample", on_safe_point, METH_VARARGS_KEYWORDS, nullptr};
    PyObject *module = loaded_module("_signal");
    PyObject *old = module ? PyObject_CallMethod(module, "signal", "iN", TICK_SIGNAL,
                                                 PyCFunction_NewEx(&handler, nullptr, nullptr))
                           : nullptr;
    PyErr_Clear();
    Py_DecRef(old);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    return old && sigaction(TICK_SIGNAL, &action, nullptr) == 0;
}

void sampler_start()
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK_SIGNAL};
    event._sigev_un._tid = gettid();
    if (is_running || !log_is_timed() || !install_handlers() ||
        syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) != 0)
        return;
    is_running = is_main_thread = true;
    watch_builtin_in(loaded_module("_frozen_importlib_external"), "exec", run_body);
    waited_ns();
    started_ns = last_ns;
    start_timer();
}

void sampler_stop()
{
    if (!is_running || !log_is_timed())
        return;
    tick(true);
    is_running = false;
    syscall(SYS_timer_delete, timer);
    replace_body(nullptr);
}
