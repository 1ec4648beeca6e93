#include "probe.h"

#include "../../launcher/files.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

struct Probe {
    int fd;
    LogHeader *header;
};

Probe *probe_new(GError **error)
{
    int fd = memfd_create("startbench-probe", MFD_CLOEXEC);
    LogHeader *header = MAP_FAILED;
    if (ftruncate(fd, LOG_BYTES) == 0)
        header = mmap(nullptr, LOG_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (header == MAP_FAILED) {
        (void)FAIL(error, "cannot make the probe's log: %s", g_strerror(errno));
        close(fd);
        return nullptr;
    }
    return g_memdup2(&(Probe){.fd = fd, .header = header}, sizeof(Probe));
}

Probe *probe_new_detailed(BytecodeWriting bytecode, GError **error)
{
    Probe *probe = probe_new(error);
    if (probe)
        *probe->header = (LogHeader){.detailed = TRUE, .bytecode = bytecode};
    return probe;
}

Probe *probe_new_for_graph(GError **error)
{
    Probe *probe = probe_new_detailed(BYTECODE_NEVER, error);
    if (probe)
        probe->header->wants_edges = TRUE;
    return probe;
}

void probe_free(Probe *probe)
{
    munmap(probe->header, LOG_BYTES);
    close(probe->fd);
    g_free(probe);
}

void probe_attach(const Probe *probe, Launch *launch)
{
    g_autofree char *log = g_strdup_printf("/proc/%d/fd/%d", getpid(), probe->fd);
    launch_set_unrecorded(launch, PROBE_LOG_VARIABLE, log);
    /* Last, because a preloaded driver takes the first entry off the list as its own. */
    const char *others = launch_get(launch, "LD_PRELOAD");
    g_autofree char *list = others && *others ? g_strconcat(others, ":", probe_library(), nullptr)
                                              : g_strdup(probe_library());
    launch_set_unrecorded(launch, "LD_PRELOAD", list);
}

Trace *probe_collect(Probe *probe, const LaunchReply *reply, GError **error)
{
    char *records = (char *)(probe->header + 1);
    gsize room = LOG_BYTES - sizeof(LogHeader), used = probe->header->used_bytes;
    Trace *trace =
        used <= room ? trace_parse(records, used, reply->start_ns, reply->end_ns) : nullptr;
    if (used > room)
        (void)FAIL(error, "logged more than the limit of %d MB", LOG_BYTES >> 20);
    else if (!trace)
        (void)FAIL(error, "runs no CPython 3.10 or later that the probe can be preloaded into");
    /* Clearing keeps the pages, which the next run would otherwise allocate on the clock. */
    memset(records, 0, MIN(used, room));
    probe->header->expected_bytes = MIN(used, room);
    probe->header->used_bytes = 0;
    return trace;
}
