#include "abreast.h"

#include "../parallel.h"
#include "seat.h"

typedef struct {
    GPtrArray *seats;
    GRand *random;
} Row;

static void run_seat(gpointer seat, gpointer unused)
{
    seat_run(seat);
}

/* Samples are paired in the order of their entries, which must say nothing of their cores. */
static void begin_round(void *state, GPtrArray *entries, guint round)
{
    const Row *row = state;
    g_autofree char *padding = padding_new(row->random);
    shuffle(row->seats, row->random);
    for (guint i = 0; i < entries->len; i++)
        seat_assign(row->seats->pdata[i], entries->pdata[i], padding);
    parallel_for_each(row->seats, row->seats->len, run_seat, nullptr);
}

static gboolean take(void *state, Entry *entry, guint round, GError **error)
{
    const Row *row = state;
    Seat **place = (Seat **)row->seats->pdata;
    while ((*place)->entry != entry)
        place++;
    Seat *seat = *place;
    Sample sample = {
        .arm = entry->arm, .round = round, .launcher = seat->launcher, .reply = seat->reply};
    return seat_succeeded(seat, error) && entry_record(entry, &sample, error);
}

Outcome abreast_run(const cpu_set_t *cores, Plan *plan, GRand *random)
{
    g_autoptr(GPtrArray) seats = g_ptr_array_new_with_free_func((GDestroyNotify)seat_free);
    for (int cpu = 0; cpu < CPU_SETSIZE && seats->len < plan->entries->len; cpu++) {
        Seat *seat = CPU_ISSET(cpu, cores) ? seat_new(cpu) : nullptr;
        if (seat)
            g_ptr_array_add(seats, seat);
    }
    if (seats->len < plan->entries->len)
        return (Outcome){.stopped = STOP_FAILURE};
    Row row = {.seats = seats, .random = random};
    Sampler sampler = {
        .state = &row, .begin_round = begin_round, .take = take, .now_s = real_now_s};
    return rounds_run(plan, &sampler, random);
}
