#include "counters.h"

#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>

enum {
    MAX_EVENTS = 32
};

typedef struct {
    char *name;
    struct perf_event_attr attr;
    const char *unavailable;
    /* Kept open, so that the kernel does not switch the event's support off and on each sample. */
    int idle_fd;
    int fd;
    guint64 value;
} Counter;

struct Counters {
    Counter each[MAX_EVENTS + 4];
    int count;
};

static int open_on(struct perf_event_attr *attr, pid_t pid)
{
    return perf_event_open(attr, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static const char *reason_for(int number)
{
    if (number == EACCES || number == EPERM)
        return "this user may not use perf_event_open (see kernel.perf_event_paranoid)";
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
    if (counter->idle_fd < 0)
        counter->unavailable = reason_for(errno);
    else if (attr->exclude_kernel && attr->type == PERF_TYPE_SOFTWARE &&
             (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
              attr->config == PERF_COUNT_SW_CPU_MIGRATIONS))
        counter->unavailable = "it happens in the kernel, which is not being counted";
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
    for (gsize i = 0; i < G_N_ELEMENTS(usual); i++)
        add(counters, usual[i]);
    return TRUE;
}

Counters *counters_new(const char *const *events, GError **error)
{
    g_autoptr(Counters) counters = g_new0(Counters, 1);
    return add_all(counters, events, error) ? g_steal_pointer(&counters) : NULL;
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
    return NULL;
}

/* The launcher never calls exec, so only its child counts. The events are opened anew each time,
 * because the kernel may hand the child the launcher's own, and use up their enable_on_exec. */
void counters_start(Counters *counters, GPid launcher)
{
    for (Counter *counter = counters->each; counter < counters->each + counters->count; counter++) {
        counter->fd = counter->unavailable ? -1 : open_on(&counter->attr, launcher);
        if (counter->fd < 0 && !counter->unavailable)
            counter->unavailable = reason_for(errno);
    }
}

void counters_stop(Counters *counters)
{
    for (Counter *counter = counters->each; counter < counters->each + counters->count; counter++) {
        struct {
            guint64 value, enabled_ns, running_ns;
        } reading = {0};
        if (counter->fd < 0)
            continue;
        /* Scaling up a partial reading would assume a steady program, which a start is not. */
        if (read(counter->fd, &reading, sizeof reading) != sizeof reading ||
            reading.running_ns < reading.enabled_ns)
            counter->unavailable = "the host cannot count it beside the others: name it with -e, "
                                   "and name fewer";
        counter->value = reading.value;
        close(counter->fd);
    }
}

void counters_add_values(const Counters *counters, Arm *arm)
{
    for (int i = 0; i < counters->count; i++)
        if (!counters->each[i].unavailable)
            arm_add_value(arm, counters->each[i].name, (gint64)counters->each[i].value);
}

void counters_describe(const Counters *counters, Result *result)
{
    for (int i = 0; i < counters->count; i++) {
        const Counter *counter = &counters->each[i];
        if (counter->unavailable) {
            texts_set(result->unavailable, counter->name, counter->unavailable);
            FOR_EACH (Arm, arm, result->arms)
                arm_drop_metric(arm, counter->name);
        } else {
            const char *scope = counter->attr.exclude_kernel ? "user"
                                : counter->attr.exclude_user ? "kernel"
                                                             : "user+kernel";
            texts_set(result->counters, counter->name, scope);
        }
    }
}
