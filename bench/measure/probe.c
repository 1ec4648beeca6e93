#include "probe.h"

#include "../../drivers/probe/record.h"
#include "files.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

struct Probe {
    int fd;
    LogHeader *header;
};

Probe *probe_new(gboolean detailed, GError **error)
{
    int fd = memfd_create("startbench-probe", MFD_CLOEXEC);
    LogHeader *header = ftruncate(fd, LOG_BYTES) == 0
                            ? mmap(NULL, LOG_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                            : MAP_FAILED;
    if (header == MAP_FAILED) {
        (void)FAIL(error, "cannot make the probe's log: %s", g_strerror(errno));
        close(fd);
        return NULL;
    }
    header->detailed = detailed;
    return g_memdup2(&(Probe){fd, header}, sizeof(Probe));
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
    launch_set(launch, PROBE_LOG_VARIABLE, log);
    launch_set(launch, "LD_PRELOAD", probe_library());
}

Trace *probe_collect(Probe *probe, const LaunchReply *reply, GError **error)
{
    char *records = (char *)(probe->header + 1);
    gsize room = LOG_BYTES - sizeof(LogHeader), used = probe->header->used_bytes;
    Trace *trace = NULL;
    if (used <= room || FAIL(error, "logged more than the limit of %d MB", LOG_BYTES >> 20))
        trace = trace_parse(records, used, reply->start_ns, reply->end_ns);
    if (!trace && used <= room)
        (void)FAIL(error, "runs no CPython 3.10 or later that the probe can be preloaded into");
    /* Clearing keeps the pages, which the next run would otherwise allocate on the clock. */
    memset(records, 0, MIN(used, room));
    probe->header->expected_bytes = MIN(used, room);
    probe->header->used_bytes = 0;
    return trace;
}

static void record_modules(const Trace *trace, Arm *arm)
{
    arm_reset_modules(arm);
    FOR_EACH (const TraceModule, module, trace->modules)
        arm_add_module(arm, module->name, module->arrival, module->importer);
}

Trace *probe_observe(Arm *arm, double timeout_s)
{
    g_autoptr(Probe) probe = probe_new(TRUE, NULL);
    g_autoptr(Launch) launch = launch_of_arm(arm, NULL);
    g_autoptr(Launcher) launcher = launcher_new(STREAMS_QUIET, NULL);
    if (!probe || !launch || !launcher)
        return NULL;
    probe_attach(probe, launch);
    LaunchReply reply;
    Trace *trace = launcher_run(launcher, launch, timeout_s, &reply, NULL)
                       ? probe_collect(probe, &reply, NULL)
                       : NULL;
    if (trace)
        record_modules(trace, arm);
    return trace;
}
