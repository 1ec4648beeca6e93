/* Samples are counted by events that are not `pinned`. The kernel puts a pinned event that does not
 * fit into an error state, where both of its clocks stop, and a read adds up the children's copies
 * without a look at their states: a child or thread that was counted in part, or never, would leave
 * no trace. An event that is not pinned stays enabled while it waits, so its clocks tell. */
#include "counters.h"

#include "../../../drivers/phases.h"

#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <sys/ioctl.h>

enum {
    MAX_EVENTS = MAX_COUNTERS - 4 /* beside the usual ones */
};

typedef struct {
    char *name;
    struct perf_event_attr attr;
    const char *unavailable;
    /* Kept open, so that the kernel does not switch the event's support off and on each sample. */
    int idle_fd;
    int fd;
    Reading reading;
} Counter;

struct Counters {
    Counter each[MAX_COUNTERS];
    CounterReader read;
    int count;
    int asked; /* the first so many */
};

static int open_on(struct perf_event_attr *attr, pid_t pid)
{
    return perf_event_open(attr, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static gboolean read_from_kernel(const char *event, int fd, Reading *reading)
{
    return read(fd, reading, sizeof *reading) == sizeof *reading;
}

static const char *reason_for(int number)
{
    if (number == EACCES)
        return "this user may not use perf_event_open, which 'sudo sysctl "
               "kernel.perf_event_paranoid=1' allows";
    if (number == EPERM)
        return "this user may not use perf_event_open here, as in a container that was started "
               "without "
               "'--cap-add PERFMON'";
    if (number == ENOENT || number == EOPNOTSUPP || number == ENODEV)
        return "this host has no such hardware counter, as is usual in a virtual machine";
    return g_strerror(number);
}

/* Only perf_event_open knows what the host has, and EACCES for the kernel's part can hide that. */
static void try_out(Counter *counter)
{
    struct perf_event_attr *attr = &counter->attr;
    attr->disabled = attr->inherit = attr->pinned = attr->exclude_hv = 1;
    attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    counter->idle_fd = open_on(attr, 0);
    if (counter->idle_fd < 0 && errno == EACCES && !attr->exclude_user) {
        attr->exclude_kernel = 1;
        counter->idle_fd = open_on(attr, 0);
    }
    attr->enable_on_exec = 1;
    attr->pinned = 0;
    if (counter->idle_fd < 0)
        counter->unavailable = reason_for(errno);
    else if (attr->exclude_kernel && attr->type == PERF_TYPE_SOFTWARE &&
             (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
              attr->config == PERF_COUNT_SW_CPU_MIGRATIONS))
        counter->unavailable = "it happens in the kernel, which is counted only with "
                               "kernel.perf_event_paranoid at 1 or less";
}

static int add(Counters *counters, const char *name)
{
    for (int i = 0; i < counters->count; i++)
        if (g_ascii_strcasecmp(counters->each[i].name, name) == 0)
            return PFM_SUCCESS;
    Counter *counter = &counters->each[counters->count++];
    *counter = (Counter){g_strdup(name), .attr.size = sizeof counter->attr, .idle_fd = -1};
    pfm_perf_encode_arg_t request = {.attr = &counter->attr, .size = sizeof request};
    /* libpfm4 would read a list's first event alone. */
    int status = strchr(name, ',') ? PFM_ERR_NOTFOUND
                                   : pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3,
                                                               PFM_OS_PERF_EVENT_EXT, &request);
    if (status == PFM_SUCCESS)
        try_out(counter);
    else
        counter->unavailable = "libpfm4 does not offer it on this host";
    return status;
}

static gboolean add_all(Counters *counters, const char *const *events, GError **error)
{
    static const char *const usual[] = {"instructions", "cycles", "cache-misses", "branch-misses"};
    gboolean supported = pfm_initialize() == PFM_SUCCESS;
    for (; events && *events; events++) {
        if (counters->count == MAX_EVENTS)
            return FAIL(error, "that is more than the limit of %d events", MAX_EVENTS);
        int status = add(counters, *events);
        if (supported && status != PFM_SUCCESS)
            return FAIL(error,
                        "unknown event %s (libpfm4: %s): give one name to each -e, such as "
                        "page-faults or L1-dcache-load-misses",
                        *events, pfm_strerror(status));
    }
    counters->asked = counters->count;
    for (gsize i = 0; i < G_N_ELEMENTS(usual); i++)
        add(counters, usual[i]);
    return TRUE;
}

/* Too many events would take turns, and none would be counted throughout. The idle ones are pinned,
 * so the kernel seats them in order, and on our own process one that is left over reads as empty.
 */
static void leave_out_the_surplus(Counters *counters)
{
    Counter *end = counters->each + counters->count;
    for (Counter *counter = counters->each; counter < end; counter++) {
        if (counter->unavailable)
            continue;
        ioctl(counter->idle_fd, PERF_EVENT_IOC_ENABLE, 0);
        if (!counters->read(counter->name, counter->idle_fd, &(Reading){}))
            counter->unavailable = "the host cannot count it beside the others: name it with -e, "
                                   "and name fewer";
    }
    for (Counter *counter = counters->each; counter < end; counter++)
        if (counter->idle_fd >= 0)
            ioctl(counter->idle_fd, PERF_EVENT_IOC_DISABLE, 0);
}

Counters *counters_new(const char *const *events, CounterReader reader, GError **error)
{
    g_autoptr(Counters) counters = g_new0(Counters, 1);
    counters->read = reader ? reader : read_from_kernel;
    if (!add_all(counters, events, error))
        return nullptr;
    leave_out_the_surplus(counters);
    return g_steal_pointer(&counters);
}

void counters_free(Counters *counters)
{
    for (int i = 0; i < counters->count; i++) {
        if (counters->each[i].idle_fd >= 0)
            close(counters->each[i].idle_fd);
        g_free(counters->each[i].name);
    }
    g_free(counters);
}

const char *counters_obstacle(const Counters *counters, const char *event)
{
    for (int i = 0; i < counters->count; i++)
        if (g_ascii_strcasecmp(counters->each[i].name, event) == 0)
            return counters->each[i].unavailable;
    return nullptr;
}

/* The launcher never calls exec, so only its child counts. The events are opened anew each time,
 * because the kernel may hand the child the launcher's own, and use up their enable_on_exec. */
static void start(void *state, const Sample *sample)
{
    Counters *counters = state;
    GPid launcher = launcher_pid(sample->launcher);
    int fds[MAX_COUNTERS];
    guint open_count = 0;
    for (Counter *counter = counters->each; counter < counters->each + counters->count; counter++) {
        counter->fd = counter->unavailable ? -1 : open_on(&counter->attr, launcher);
        if (counter->fd >= 0)
            fds[open_count++] = counter->fd;
        else if (!counter->unavailable)
            counter->unavailable = reason_for(errno);
    }
    if (open_count && sample->arm->linkage != LINKAGE_NONE)
        launcher_lend_counters(sample->launcher, fds, open_count);
}

static void stop(void *state, const Sample *sample)
{
    Counters *counters = state;
    for (Counter *counter = counters->each; counter < counters->each + counters->count; counter++) {
        if (counter->fd < 0)
            continue;
        if (!counters->read(counter->name, counter->fd, &counter->reading))
            counter->reading = (Reading){};
        close(counter->fd);
    }
    if (sample->arm->linkage != LINKAGE_NONE)
        launcher_end_loan(sample->launcher);
}

GArray *counters_of_last_sample(const Counters *counters)
{
    GArray *counts = g_array_new(FALSE, FALSE, sizeof(Count));
    for (const Counter *counter = counters->each; counter < counters->each + counters->count;
         counter++)
        if (counter->fd >= 0)
            g_array_append_vals(counts, &(Count){counter->name, (gint64)counter->reading.value}, 1);
    return counts;
}

static void drop(Arm *arm, const char *event)
{
    arm_drop_metric(arm, event);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        g_autofree char *metric = metric_of_phase_count(phase_name(phase), event);
        arm_drop_metric(arm, metric);
    }
}

/* Judged here, since a sample that is not kept, as of a program that never started, says nothing
 * about the counter. */
static gboolean record(void *state, const Sample *sample, GError **error)
{
    Counters *counters = state;
    for (Counter *counter = counters->each; counter < counters->each + counters->count; counter++) {
        if (!counter->unavailable)
            counter->unavailable = reading_flaw(counter->reading);
        if (!counter->unavailable)
            arm_add_value(sample->arm, counter->name, (gint64)counter->reading.value);
    }
    return TRUE;
}

Instrument instrument_counters(Counters *counters)
{
    return (Instrument){.state = counters, .before = start, .after = stop, .record = record};
}

void counters_describe(const Counters *counters, Result *result)
{
    for (int i = 0; i < counters->count; i++) {
        const Counter *counter = &counters->each[i];
        if (counter->unavailable) {
            texts_set(result->unavailable, counter->name, counter->unavailable);
            if (i < counters->asked)
                result_add_finding(result, FINDING_NOT_COUNTED, counter->name,
                                   counter->unavailable);
            FOR_EACH (Arm, arm, result->arms)
                drop(arm, counter->name);
        } else {
            const char *scope = counter->attr.exclude_kernel ? "user"
                                : counter->attr.exclude_user ? "kernel"
                                                             : "user+kernel";
            texts_set(result->counters, counter->name, scope);
        }
    }
}
