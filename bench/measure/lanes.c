#include "lanes.h"

#include "../parallel.h"
#include "pinning.h"
#include "seat.h"

/* As shares of a start: how far the two programs may differ in what their clock leaves out. Where
 * that can only be inferred from wall time, it is noisier. */
constexpr double MOST_UNCOUNTED_GAP = 0.01;
constexpr double MOST_INFERRED_GAP = 0.05;

enum {
    /* Left alone, the scheduler switches at its own ticks, which may be 4 ms apart, and the host's
     * speed changes faster. This cuts the noise by half; a shorter pause costs more than it gives.
     */
    TICK_US = 500,
    /* Fewer may be the host's doing, and are too few to make a verdict. */
    MISFITS_TO_GIVE_UP = 4,
};

typedef struct {
    const Lanes *lanes;
    GPtrArray *seats; /* two for each lane in turn */
    const Arm *first;
    /* How many more of its samples than of its rival's had an uncounted excess. What the host
     * steals hits both alike. */
    int misfits;
} Seating;

typedef struct {
    Seat *seat;
    gint *unfinished; /* the count of programs that are still running, in all lanes */
} Turn;

gint64 own_time_ns(OwnClock clock, const LaunchReply *reply)
{
    if (clock == OWN_ALL_TASKS)
        return reply_user_ns(reply) + reply_system_ns(reply);
    return clock == OWN_FIRST_THREAD ? reply->running_ns : reply->own_ns;
}

static gboolean add_seat(GPtrArray *seats, int cpu)
{
    Seat *seat = seat_new(cpu);
    if (!seat)
        return FALSE;
    /* A program whose rival had ended would do the rest of its work faster, and that rest is the
     * very difference between them. */
    launcher_stand_in(seat->launcher);
    ask_for_short_turns(launcher_pid(seat->launcher));
    g_ptr_array_add(seats, seat);
    return TRUE;
}

static gpointer take_turn(gpointer data)
{
    const Turn *turn = data;
    seat_run(turn->seat);
    g_atomic_int_add(turn->unfinished, -1);
    return nullptr;
}

/* The threads inherit its CPU. */
static void run_lane(gpointer job, gpointer unfinished)
{
    Seat **pair = job;
    pin_to_cpu(0, pair[0]->cpu);
    Turn first = {pair[0], unfinished}, second = {pair[1], unfinished};
    GThread *threads[] = {g_thread_new("first", take_turn, &first),
                          g_thread_new("second", take_turn, &second)};
    /* Each time that this thread wakes, the scheduler chooses anew between the two programs. */
    while (g_atomic_int_get(first.unfinished))
        g_usleep(TICK_US);
    for (guint i = 0; i < 2; i++) {
        g_thread_join(threads[i]);
        launcher_rest(pair[i]->launcher);
    }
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
            seat_assign(seat, entries->pdata[(order + i) % 2], padding);
            seat->launch->reads_schedule = TRUE;
        }
    }
    gint unfinished = (gint)seats->len;
    parallel_for_each(pairs, pairs->len, run_lane, &unfinished);
}

/* One that gave up the CPU only to exit never slept: the hypervisor took that time. */
static double blocked_ns(const LaunchReply *reply)
{
    return reply->usage.ru_nvcsw > 1 ? (double)(reply->own_ns - reply->running_ns) : 0;
}

static double helpers_ns(const LaunchReply *reply)
{
    return (double)(own_time_ns(OWN_ALL_TASKS, reply) - reply->running_ns);
}

static double wall_over_work(const LaunchReply *reply)
{
    return (double)reply_wall_ns(reply) / (double)own_time_ns(OWN_ALL_TASKS, reply);
}

/* How much more than its rival the program did of what the clock does not count, such as a sleep
 * that only some starts have; or 0 if that is within noise. */
static gint64 uncounted_excess_ns(OwnClock clock, const LaunchReply *reply,
                                  const LaunchReply *rivals)
{
    if (clock == OWN_UNQUEUED)
        return 0;
    if (clock == OWN_ALL_TASKS) {
        double gap = wall_over_work(reply) / wall_over_work(rivals) - 1;
        return gap > MOST_INFERRED_GAP ? (gint64)(gap * (double)reply_wall_ns(rivals)) : 0;
    }
    double excess_ns =
        MAX(blocked_ns(reply) - blocked_ns(rivals), helpers_ns(reply) - helpers_ns(rivals));
    return excess_ns > MOST_UNCOUNTED_GAP * (double)rivals->running_ns ? (gint64)excess_ns : 0;
}

static gint64 shared_time_ns(const Lanes *lanes, const LaunchReply *reply,
                             const LaunchReply *rivals)
{
    if (lanes->clock != OWN_UNQUEUED)
        return own_time_ns(lanes->clock, reply);
    /* Sharing slows work and not sleep, which has to be stretched alike to keep its weight. */
    double slowing =
        (double)(reply->running_ns + rivals->running_ns) / (double)lanes->running_alone_ns;
    return reply->running_ns + (gint64)(blocked_ns(reply) * MAX(slowing, 1));
}

static gboolean take(void *state, Entry *entry, guint round, GError **error)
{
    Seating *seating = state;
    Seat **pair = (Seat **)seating->seats->pdata + round * 2 % seating->seats->len;
    Seat *seat = pair[0]->entry == entry ? pair[0] : pair[1];
    const Seat *rival = seat == pair[0] ? pair[1] : pair[0];
    if (!seat_succeeded(seat, error))
        return FALSE;
    gint64 excess_ns = uncounted_excess_ns(seating->lanes->clock, &seat->reply, &rival->reply);
    if (excess_ns)
        seating->misfits += entry->arm == seating->first ? 1 : -1;
    if (abs(seating->misfits) >= MISFITS_TO_GIVE_UP)
        return FAIL(error, "did what its clock does not count");
    gint64 ns = shared_time_ns(seating->lanes, &seat->reply, &rival->reply) + excess_ns;
    arm_add_value(entry->arm, METRIC_WALL, MAX(ns, 1));
    return TRUE;
}

Outcome lanes_run(const Lanes *lanes, Plan *plan)
{
    g_autoptr(GPtrArray) seats = g_ptr_array_new_with_free_func((GDestroyNotify)seat_free);
    for (int cpu = 0; cpu < CPU_SETSIZE && seats->len / 2 < lanes->most_lanes; cpu++) {
        for (guint i = 0; i < 2 && CPU_ISSET(cpu, &lanes->cpus); i++)
            if (!add_seat(seats, cpu))
                return (Outcome){.stopped = STOP_FAILURE};
    }
    if (!seats->len)
        return (Outcome){.stopped = STOP_FAILURE};
    Seating seating = {.lanes = lanes, .seats = seats, .first = plan->result->arms->pdata[0]};
    Sampler sampler = {
        .state = &seating,
        .begin_round = begin_round,
        .take = take,
        .now_s = real_now_s,
        .rounds_at_once = seats->len / 2,
    };
    Outcome outcome = rounds_run(plan, &sampler, lanes->random);
    if (abs(seating.misfits) >= MISFITS_TO_GIVE_UP)
        return (Outcome){.stopped = STOP_FAILURE};
    return outcome;
}
