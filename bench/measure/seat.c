#include "seat.h"

#include "pinning.h"

static void vacate(Seat *seat)
{
    g_clear_pointer(&seat->launch, launch_free);
    g_clear_error(&seat->failure);
}

Seat *seat_new(int cpu)
{
    Seat seat = {.cpu = cpu, .launcher = launcher_new(STREAMS_QUIET, nullptr)};
    if (!seat.launcher)
        return nullptr;
    if (pin_to_cpu(launcher_pid(seat.launcher), cpu))
        return g_memdup2(&seat, sizeof seat);
    launcher_free(seat.launcher);
    return nullptr;
}

void seat_free(Seat *seat)
{
    vacate(seat);
    launcher_free(seat->launcher);
    g_free(seat);
}

void seat_assign(Seat *seat, const Entry *entry, const char *padding)
{
    vacate(seat);
    seat->entry = entry;
    seat->launch = launch_copy(entry->launch);
    if (!entry->is_unpadded)
        padding_apply(padding, seat->launch);
}

void seat_run(Seat *seat)
{
    launcher_run(seat->launcher, seat->launch, &seat->reply, &seat->failure);
}

gboolean seat_succeeded(Seat *seat, GError **error)
{
    if (!seat->failure)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&seat->failure));
    return FALSE;
}
