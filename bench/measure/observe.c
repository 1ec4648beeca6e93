#include "observe.h"

#include "../launcher/files.h"
#include "../launcher/interrupt.h"
#include "../paths.h"

enum {
    WRITE_FORBIDDEN = LAUNCH_TIMED_OUT + 1
};

/* A child in the background may be filling a cache, which it would never finish in a sample. */
static void await_leftovers(Watch *watch)
{
    enum {
        PATIENCE_US = 2000000,
        STEP_US = 2000
    };
    for (int waited_us = 0; waited_us < PATIENCE_US; waited_us += STEP_US) {
        if (!watch_is_busy(watch) || interrupt_signal())
            return;
        g_usleep(STEP_US);
    }
}

/* `probe` may be nullptr. */
static Observation *run_watched(const Launch *original, Probe *probe, Guard guard, GError **error)
{
    WatchSettings settings = {.streams = STREAMS_OBSERVE, .guard = guard};
    g_autoptr(Watch) watch = watch_new(&settings, error);
    if (!watch)
        return nullptr;
    g_autoptr(Launch) launch = launch_copy(original);
    if (probe)
        probe_attach(probe, launch);
    Launcher *launcher = watch_launcher(watch);
    LaunchReply reply;
    g_autoptr(Observation) seen = g_new0(Observation, 1);
    launcher_spare_strays_once(launcher);
    gboolean worked = launcher_run(launcher, launch, &reply, &seen->failure);
    seen->trace = probe ? probe_collect(probe, &reply, nullptr) : nullptr;
    seen->output = launcher_output(launcher);
    seen->errors = launcher_errors(launcher);
    if (worked)
        await_leftovers(watch);
    seen->footprint = watch_take(watch);
    if (watch_forbidden(watch)) {
        g_clear_error(&seen->failure);
        g_set_error(&seen->failure, STARTBENCH_ERROR, WRITE_FORBIDDEN,
                    "was stopped before it could write %s", watch_forbidden(watch));
    }
    g_autofree char *own_library = path_resolved(probe_library());
    g_hash_table_remove(seen->footprint->uses, own_library);
    /* The launcher opens this before the watch begins. */
    if (launch->conditions.input && !path_under(launch->conditions.input, "/proc"))
        footprint_add(seen->footprint, launch->conditions.input, USE_READ);
    if (interrupt_signal()) {
        (void)FAIL(error, "interrupted");
        return nullptr;
    }
    return g_steal_pointer(&seen);
}

Observation *observe(const Launch *launch, BytecodeWriting bytecode, GError **error)
{
    g_autoptr(Probe) probe = probe_new_detailed(bytecode, error);
    return probe ? run_watched(launch, probe, (Guard){}, error) : nullptr;
}

/* Python can take the probe, so a failure that the probe saw is the program's own. */
static gboolean may_be_our_doing(const Observation *seen)
{
    if (!seen || !seen->failure || seen->trace)
        return FALSE;
    return seen->failure->code != LAUNCH_TIMED_OUT && seen->failure->code != WRITE_FORBIDDEN;
}

static gboolean works_unwatched(const Launch *original)
{
    g_autoptr(Launch) launch = launch_copy(original);
    g_autoptr(Launcher) launcher = launcher_new(STREAMS_QUIET, nullptr);
    LaunchReply reply;
    return launcher && launcher_run(launcher, launch, &reply, nullptr);
}

Observation *observe_any(const Launch *launch, BytecodeWriting bytecode, GError **error)
{
    return observe_guarded(launch, bytecode, (Guard){}, error);
}

Observation *observe_once(const Launch *launch, BytecodeWriting bytecode, Guard guard,
                          GError **error)
{
    g_autoptr(Probe) probe = probe_new_detailed(bytecode, nullptr);
    return run_watched(launch, probe, guard, error);
}

Observation *observe_guarded(const Launch *launch, BytecodeWriting bytecode, Guard guard,
                             GError **error)
{
    Observation *seen = observe_once(launch, bytecode, guard, error);
    if (may_be_our_doing(seen)) {
        observation_free(seen);
        seen = run_watched(launch, nullptr, guard, error);
    }
    if (may_be_our_doing(seen) && works_unwatched(launch))
        g_prefix_error(&seen->failure, "fails while it is watched, as sudo and debuggers do (put "
                                       "them in front of startbench instead): it ");
    return seen;
}

void observation_free(Observation *observation)
{
    g_clear_error(&observation->failure);
    g_clear_pointer(&observation->footprint, footprint_free);
    g_clear_pointer(&observation->trace, trace_free);
    g_string_free(observation->output, TRUE);
    g_string_free(observation->errors, TRUE);
    g_free(observation);
}
