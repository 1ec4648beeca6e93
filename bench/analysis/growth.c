#include "growth.h"

#include "../../drivers/activity_names.h"
#include "stopping.h"
#include "why.h"

constexpr double WRONG_BOUND = 0.025;
/* Work that has only moved must not count as growth. So a part is set against the causes, without
 * any proof, once it has shrunk in three rounds of four, and by these shares of itself and of the
 * start. */
constexpr double SHRUNK_BY_OWN_SIZE = 0.1;
constexpr double SHRUNK_BY_START = 0.003;

/* As a share of that sample's own start, which cancels the host's speed. */
static double share_at(const Why *why, const Part *part, int side, gsize round)
{
    if (!part->times[side])
        return 0;
    gint64 start_ns = times_at(why->arm[side]->profile->probed_ns, round);
    return (double)times_at(part->times[side], round) / (double)MAX(start_ns, 1);
}

static double change_at(const Why *why, const Part *part, gsize round)
{
    return share_at(why, part, 1, round) - share_at(why, part, 0, round);
}

static gboolean has_shrunk(const Why *why, const Part *part, gsize rounds)
{
    g_autofree double *changes = g_new(double, rounds);
    for (gsize round = 0; round < rounds; round++)
        changes[round] = change_at(why, part, round);
    double loss = -select_rank(changes, rounds, rounds / 2);
    return select_rank(changes, rounds, rounds * 3 / 4) < 0 && loss > SHRUNK_BY_START &&
           loss > SHRUNK_BY_OWN_SIZE * part->ns[0] / why->whole.ns[0];
}

static gboolean is_cause(const Part *part)
{
    return part->significant &&
           !(part->kind == PART_ACTIVITY && activity_by_name(part->name) == ACTIVITY_GARBAGE);
}

Estimate growth_of_causes(const Result *result)
{
    g_autoptr(Why) why = why_new(result);
    if (!why || !why->seeks_growth || why->whole.ns[0] < SHORT_START_NS)
        return (Estimate){};
    gsize rounds = why->whole.amount.count;
    if (rounds > MOST_ROUNDS_FOR_GROWTH)
        return (Estimate){};
    g_autofree double *ratios = g_new(double, rounds);
    for (gsize round = 0; round < rounds; round++)
        ratios[round] = 1;
    FOR_EACH (const Part, part, why->answer.parts) {
        if (!is_cause(part) && !has_shrunk(why, part, rounds))
            continue;
        for (gsize round = 0; round < rounds; round++)
            ratios[round] += change_at(why, part, round);
    }
    gsize rank = bound_rank(BET_BOLDLY, rounds, WRONG_BOUND);
    return estimate_between_ranks(ratios, rounds, rank, rank);
}

gboolean growth_is_settled(const Result *result, const char *scenario)
{
    if (!why_has_found_cause(result, scenario))
        return FALSE;
    const Gate *gate = named_list_find(result->gates, METRIC_WALL);
    Estimate growth = growth_of_causes(result);
    return growth.low > gate->limit || growth.high <= gate->limit;
}
