#include "runner.h"

#include "../launcher/interrupt.h"
#include "../parallel.h"

struct Runner {
    Launcher *launcher;
    Pinning pinning;
    GRand *random;
    /* Of the round under way, and the least that any round waited. */
    gint64 wall_ns, waiting_ns, least_waiting_ns;
};

Runner *runner_new(int cpu, GRand *random, GError **error)
{
    Runner runner = {.random = random, .least_waiting_ns = G_MAXINT64};
    if (!pinning_init(&runner.pinning, cpu, error))
        return nullptr;
    runner.launcher = launcher_new(STREAMS_QUIET, error);
    if (!runner.launcher)
        return nullptr;
    pinning_advance(&runner.pinning, launcher_pid(runner.launcher));
    return g_memdup2(&runner, sizeof runner);
}

void runner_free(Runner *runner)
{
    pinning_release(&runner->pinning);
    launcher_free(runner->launcher);
    g_free(runner);
}

Launcher *runner_launcher(const Runner *runner)
{
    return runner->launcher;
}

gboolean runner_is_pinned(const Runner *runner)
{
    return runner->pinning.current != CPU_NONE;
}

static void warm_up_on(Launcher *launcher, Arm *arm, Launch *launch)
{
    g_autoptr(GError) error = nullptr;
    if (arm->status != ARM_OK || interrupt_signal())
        return;
    if (launcher_run(launcher, launch, &(LaunchReply){}, &error) || interrupt_signal())
        return;
    g_prefix_error(&error, "the program ");
    arm_set_aside(arm, ARM_FAILED, error->message);
}

void runner_warm_up(Runner *runner, Arm *arm, Launch *launch)
{
    warm_up_on(runner->launcher, arm, launch);
}

static void warm_up_unpinned(gpointer job, gpointer pinning)
{
    const Entry *entry = job;
    pinning_free_thread(pinning);
    g_autoptr(GError) error = nullptr;
    g_autoptr(Launcher) launcher = launcher_new(STREAMS_QUIET, &error);
    if (launcher)
        warm_up_on(launcher, entry->arm, entry->launch);
    else
        arm_set_aside(entry->arm, ARM_FAILED, error->message);
}

void runner_warm_up_together(Runner *runner, const GPtrArray *entries)
{
    guint cpus = CPU_COUNT(&runner->pinning.allowed);
    parallel_for_each(entries, cpus, warm_up_unpinned, &runner->pinning);
}

/* Unusual waiting means that another process wants this CPU: leave it to that one. */
static void avoid_busy_cpu(Runner *runner)
{
    gint64 unusual_ns = runner->waiting_ns - MIN(runner->least_waiting_ns, runner->waiting_ns);
    if (runner_is_pinned(runner) && unusual_ns > runner->wall_ns / 10)
        pinning_advance(&runner->pinning, launcher_pid(runner->launcher));
    runner->least_waiting_ns = MIN(runner->least_waiting_ns, runner->waiting_ns);
}

static void begin_round(void *state, GPtrArray *entries, guint round)
{
    Runner *runner = state;
    if (round)
        avoid_busy_cpu(runner);
    runner->wall_ns = runner->waiting_ns = 0;
    g_autofree char *padding = padding_new(runner->random);
    FOR_EACH (Entry, entry, entries)
        if (!entry->is_unpadded)
            padding_apply(padding, entry->launch);
}

static gboolean take(void *state, Entry *entry, guint round, GError **error)
{
    Runner *runner = state;
    const Instrument *first = (const Instrument *)(void *)entry->instruments->data;
    const Instrument *end = first + entry->instruments->len;
    Sample sample = {.arm = entry->arm, .round = round, .launcher = runner->launcher};
    for (const Instrument *each = first; each < end; each++)
        if (each->before)
            each->before(each->state, &sample);
    gboolean ran = launcher_run(runner->launcher, entry->launch, &sample.reply, error);
    for (const Instrument *each = first; each < end; each++)
        if (each->after)
            each->after(each->state, &sample);
    if (!ran)
        return FALSE;
    gint64 wall_ns = reply_wall_ns(&sample.reply);
    runner->wall_ns += wall_ns;
    runner->waiting_ns += wall_ns - reply_user_ns(&sample.reply) - reply_system_ns(&sample.reply);
    return entry_record(entry, &sample, error);
}

Outcome runner_run(Runner *runner, Plan *plan)
{
    Sampler sampler = {
        .state = runner, .begin_round = begin_round, .take = take, .now_s = real_now_s};
    return rounds_run(plan, &sampler, runner->random);
}
