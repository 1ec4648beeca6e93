/* Budgets, stopping and verdicts, exactly: the round loop on a sampler and a clock that are made
 * up. */
#include "../../bench/analysis/check.h"
#include "../../bench/analysis/compare.h"
#include "../../bench/experiment/compare.h"
#include "../../bench/experiment/gate.h"

#include <math.h>

/* How long the sample of one arm takes in one round; or less than 0 for it to fail. */
typedef double (*Duration)(guint arm, guint round);

typedef struct {
    Result *result;
    Duration duration_s;
    double now_s;
    guint firsts[2]; /* how often each arm opened a round */
    Outcome outcome;
} Fake;

static void fake_clear(Fake *fake)
{
    result_free(fake->result);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fake, fake_clear)

static guint index_of(const Fake *fake, const Entry *entry)
{
    return entry->arm == fake->result->arms->pdata[0] ? 0 : 1;
}

static void begin_round(void *state, GPtrArray *entries, guint round)
{
    Fake *fake = state;
    fake->firsts[index_of(fake, entries->pdata[0])]++;
}

static gboolean take(void *state, Entry *entry, guint round, GError **error)
{
    Fake *fake = state;
    double seconds = fake->duration_s(index_of(fake, entry), round);
    if (seconds < 0)
        return FAIL(error, "broke");
    fake->now_s += seconds;
    arm_add_value(entry->arm, METRIC_WALL, llround(seconds * 1e9));
    return TRUE;
}

static double now_s(void *state)
{
    return ((Fake *)state)->now_s;
}

static Fake fake_new(Duration duration_s)
{
    Fake fake = {.result = result_new(), .duration_s = duration_s};
    result_add_arm(fake.result, "base");
    result_add_arm(fake.result, "new");
    return fake;
}

static void run(Fake *fake, StoppingRule rule)
{
    g_autoptr(Launch) launch = launch_new_isolated((const char *[]){"unused", nullptr});
    g_auto(Plan) plan = {.result = fake->result, .rule = rule};
    FOR_EACH (Arm, arm, fake->result->arms)
        plan_add_entry(&plan, arm, launch);
    Sampler sampler = {.state = fake, .begin_round = begin_round, .take = take, .now_s = now_s};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    fake->outcome = rounds_run(&plan, &sampler, random);
}

static Fake gated(Duration duration_s, Settings settings)
{
    Fake fake = fake_new(duration_s);
    result_set_gate(fake.result, METRIC_WALL, 1.02);
    fake.result->one_sided = TRUE;
    run(&fake, settings_apply(&settings, gate_rule(fake.result)));
    return fake;
}

static void assert_ends(const Fake *fake, StopReason stopped, guint rounds)
{
    g_assert_cmpstr(stop_reason_names[fake->outcome.stopped], ==, stop_reason_names[stopped]);
    g_assert_cmpuint(fake->outcome.rounds, ==, rounds);
}

static void assert_verdict(const Fake *fake, Verdict verdict)
{
    g_assert_cmpstr(verdict_name(check_verdict(fake->result)), ==, verdict_name(verdict));
}

static double unchanged(guint arm, guint round)
{
    return 0.125;
}

static double three_percent_slower(guint arm, guint round)
{
    return arm ? 0.103 : 0.1;
}

static double unchanged_and_short(guint arm, guint round)
{
    return 0.01;
}

static void a_clear_gate_stops_as_soon_as_it_has_a_bound()
{
    g_auto(Fake) brief = gated(unchanged_and_short, (Settings){});
    assert_ends(&brief, STOP_SETTLED, 14);
    g_auto(Fake) same = gated(unchanged, (Settings){});
    assert_ends(&same, STOP_SETTLED, 6);
    assert_verdict(&same, VERDICT_PASS);
    g_auto(Fake) slower = gated(three_percent_slower, (Settings){});
    assert_ends(&slower, STOP_SETTLED, 12);
    assert_verdict(&slower, VERDICT_REGRESSION);
}

static double instant_against_twelve_seconds(guint arm, guint round)
{
    return arm ? 12 : 0.0005;
}

static void a_default_budget_lasts_until_a_verdict_is_possible()
{
    g_auto(Fake) gate = gated(instant_against_twelve_seconds, (Settings){});
    assert_ends(&gate, STOP_SETTLED, 12);
    assert_verdict(&gate, VERDICT_REGRESSION);
    g_auto(Fake) comparison = fake_new(instant_against_twelve_seconds);
    run(&comparison, compare_rule(comparison.result, 6));
    assert_ends(&comparison, STOP_SETTLED, 12);
}

static void a_typed_budget_is_strict()
{
    g_auto(Fake) fake = gated(instant_against_twelve_seconds, (Settings){.budget_s = 60});
    assert_ends(&fake, STOP_BUDGET, 4);
    assert_verdict(&fake, VERDICT_INCONCLUSIVE);
}

/* A round takes a quarter of a second, and the new side is faster and slower by turns. */
static double undecidable(guint arm, guint round)
{
    return arm == round % 2 ? 0.0625 : 0.1875;
}

static double slow_and_undecidable(guint arm, guint round)
{
    return 32 * undecidable(arm, round);
}

static void an_undecided_gate_ends_within_its_budget_or_after_twenty_rounds()
{
    g_auto(Fake) quick = gated(undecidable, (Settings){});
    assert_ends(&quick, STOP_BUDGET, 239);
    assert_verdict(&quick, VERDICT_INCONCLUSIVE);
    g_auto(Fake) slow = gated(slow_and_undecidable, (Settings){});
    assert_ends(&slow, STOP_BUDGET, 20);
}

static void a_comparison_wants_twenty_rounds_for_up_to_two_minutes()
{
    g_auto(Fake) quick = fake_new(undecidable);
    run(&quick, compare_rule(quick.result, 1));
    assert_ends(&quick, STOP_BUDGET, 20);
    g_auto(Fake) slow = fake_new(slow_and_undecidable);
    run(&slow, compare_rule(slow.result, 1));
    assert_ends(&slow, STOP_BUDGET, 15);
}

static void a_count_of_rounds_is_exact_and_each_arm_goes_first_in_some()
{
    g_auto(Fake) fake = gated(unchanged, (Settings){.rounds = 1000});
    assert_ends(&fake, STOP_ROUNDS, 1000);
    g_assert_cmpuint(arm_rounds(fake.result->arms->pdata[1]), ==, 1000);
    g_assert_cmpuint(MIN(fake.firsts[0], fake.firsts[1]), >, 450);
}

static double every_fifth_ten_times_slower(guint arm, guint round)
{
    return arm && round % 5 == 4 ? 0.2 : 0.02;
}

static double one_slow_start(guint arm, guint round)
{
    return arm && round == 0 ? 0.04 : 0.02;
}

static void slow_starts_that_were_seen_count()
{
    g_auto(Fake) often = gated(every_fifth_ten_times_slower, (Settings){});
    assert_verdict(&often, VERDICT_REGRESSION);
    g_auto(Fake) once = gated(one_slow_start, (Settings){});
    assert_ends(&once, STOP_SETTLED, 100);
    assert_verdict(&once, VERDICT_PASS);
}

static double fails_in_the_fourth_round(guint arm, guint round)
{
    return arm && round == 3 ? -1 : 0.1;
}

static void a_failure_ends_a_gate_without_a_verdict()
{
    g_auto(Fake) fake = gated(fails_in_the_fourth_round, (Settings){});
    assert_ends(&fake, STOP_FAILURE, 4);
    assert_verdict(&fake, VERDICT_INCONCLUSIVE);
    const Arm *failed = fake.result->arms->pdata[1];
    g_assert_cmpstr(failed->reason, ==, "the program broke");
    g_assert_cmpuint(arm_rounds(failed), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/gate/clear", a_clear_gate_stops_as_soon_as_it_has_a_bound);
    g_test_add_func("/gate/undecided",
                    an_undecided_gate_ends_within_its_budget_or_after_twenty_rounds);
    g_test_add_func("/gate/slow-starts", slow_starts_that_were_seen_count);
    g_test_add_func("/gate/failure", a_failure_ends_a_gate_without_a_verdict);
    g_test_add_func("/budget/default", a_default_budget_lasts_until_a_verdict_is_possible);
    g_test_add_func("/budget/typed", a_typed_budget_is_strict);
    g_test_add_func("/budget/compare", a_comparison_wants_twenty_rounds_for_up_to_two_minutes);
    g_test_add_func("/rounds", a_count_of_rounds_is_exact_and_each_arm_goes_first_in_some);
    return g_test_run();
}
