#include "lanes.h"

#include "../parallel.h"
#include "pinning.h"

/* A start that takes so much longer than its rival's was held up by something. */
static const double STALLED = 1.25;

enum {
    /* Left alone, the scheduler switches at its own ticks, which may be 4 ms apart, and the host's
     * speed changes faster. This cuts the noise by half; a shorter pause costs more than it gives. */
    TICK_US = 500
};

/* One of the two places in a lane. */
typedef struct {
    int cpu;
    Launcher *launcher;
    /* Of the batch under way. */
    const Entry *entry;
    Launch *launch;
    LaunchReply reply;
    GError *failure;
    gint is_running;
} Seat;

typedef struct {
    const Lanes *lanes;
    GPtrArray *seats; /* two for each lane in turn */
} Seating;

gint64 own_time_ns(OwnClock clock, const LaunchReply *reply)
{
    if (clock == OWN_ALL_TASKS)
        return reply_user_ns(reply) + reply_system_ns(reply);
    return clock == OWN_FIRST_THREAD ? reply->running_ns : reply->own_ns;
}

static void seat_vacate(Seat *seat)
{
    g_clear_pointer(&seat->launch, launch_free);
    g_clear_error(&seat->failure);
}

static void seat_free(gpointer data)
{
    Seat *seat = data;
    seat_vacate(seat);
    launcher_free(seat->launcher);
    g_free(seat);
}

static gboolean add_seat(GPtrArray *seats, int cpu)
{
    Seat seat = {.cpu = cpu, .launcher = launcher_new(STREAMS_QUIET, NULL)};
    if (!seat.launcher)
        return FALSE;
    g_ptr_array_add(seats, g_memdup2(&seat, sizeof seat));
    return pin_to_cpu(launcher_pid(seat.launcher), cpu);
}

/* Each time that this thread wakes, the scheduler chooses anew between the two programs. */
static void tick(Seat **pair)
{
    while (g_atomic_int_get(&pair[0]->is_running) && g_atomic_int_get(&pair[1]->is_running))
        g_usleep(TICK_US);
}

static gpointer run_seat(gpointer data)
{
    Seat *seat = data;
    launcher_run(seat->launcher, seat->launch, &seat->reply, &seat->failure);
    g_atomic_int_set(&seat->is_running, FALSE);
    return NULL;
}

/* The threads inherit its CPU. */
static void run_lane(gpointer job, gpointer unused)
{
    Seat **pair = job;
    pin_to_cpu(0, pair[0]->cpu);
    pair[0]->is_running = pair[1]->is_running = TRUE;
    GThread *threads[] = {g_thread_new("first", run_seat, pair[0]), g_thread_new("second", run_seat, pair[1])};
    tick(pair);
    g_thread_join(threads[0]);
    g_thread_join(threads[1]);
}

static void begin_round(void *state, GPtrArray *entries, guint round)
{
    const Seating *seating = state;
    GPtrArray *seats = seating->seats;
    if (round % (seats->len / 2))
        return;
    g_autoptr(GPtrArray) pairs = g_ptr_array_new();
    for (guint first = 0; first < seats->len; first += 2) {
        g_ptr_array_add(pairs, &seats->pdata[first]);
        g_autofree char *padding = padding_new(seating->lanes->random);
        guint order = g_rand_int_range(seating->lanes->random, 0, 2);
        for (guint i = 0; i < 2; i++) {
            Seat *seat = seats->pdata[first + i];
            seat_vacate(seat);
            seat->entry = entries->pdata[(order + i) % 2];
            seat->launch = launch_copy(seat->entry->launch);
            seat->launch->reads_schedule = TRUE;
            padding_apply(padding, seat->launch);
        }
    }
    parallel_for_each(pairs, pairs->len, run_lane, NULL);
}

static gboolean take(void *state, Entry *entry, guint round, GError **error)
{
    const Seating *seating = state;
    Seat **pair = (Seat **)seating->seats->pdata + round * 2 % seating->seats->len;
    Seat *seat = pair[0]->entry == entry ? pair[0] : pair[1];
    const Seat *rival = seat == pair[0] ? pair[1] : pair[0];
    if (seat->failure) {
        g_propagate_error(error, g_steal_pointer(&seat->failure));
        return FALSE;
    }
    OwnClock clock = seating->lanes->clock;
    gint64 own_ns = own_time_ns(clock, &seat->reply);
    gint64 wall_ns = reply_wall_ns(&seat->reply), rivals_ns = reply_wall_ns(&rival->reply);
    /* The other clocks leave out sleep, which a rare slow start may be made of. */
    if (clock != OWN_UNQUEUED && (double)wall_ns > STALLED * (double)rivals_ns)
        own_ns = MAX(own_ns, own_time_ns(clock, &rival->reply) + wall_ns - rivals_ns);
    arm_add_value(entry->arm, METRIC_WALL, MAX(own_ns, 1));
    return TRUE;
}

Outcome lanes_run(const Lanes *lanes, Plan *plan)
{
    g_autoptr(GPtrArray) seats = g_ptr_array_new_with_free_func(seat_free);
    for (int cpu = 0; cpu < CPU_SETSIZE && seats->len / 2 < lanes->most_lanes; cpu++) {
        for (guint i = 0; i < 2 && CPU_ISSET(cpu, &lanes->cpus); i++)
            if (!add_seat(seats, cpu))
                return (Outcome){.stopped = STOP_FAILURE};
    }
    if (!seats->len)
        return (Outcome){.stopped = STOP_FAILURE};
    Seating seating = {.lanes = lanes, .seats = seats};
    Sampler sampler = {
        .state = &seating,
        .begin_round = begin_round,
        .take = take,
        .now_s = real_now_s,
        .rounds_at_once = seats->len / 2,
    };
    return rounds_run(plan, &sampler, lanes->random);
}
