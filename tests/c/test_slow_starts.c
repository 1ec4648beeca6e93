/* Verdicts where a minority of starts is slow, on seeded rounds that are looked at one by one. */
#include "../../bench/analysis/check.h"
#include "../../bench/analysis/compare.h"

#include <math.h>

enum {
    MOST_ROUNDS = 1500,
    TRIALS = 40,
};

constexpr double LIMIT = 1.02;

typedef struct {
    double slow_share, slow_factor; /* of the new side's starts */
    double stall_share;             /* of all starts, on either side */
} World;

typedef struct {
    gint64 base[MOST_ROUNDS], arm[MOST_ROUNDS];
    gsize first_slow; /* the count of rounds at which a slow start has been seen */
} Rounds;

/* The host's speed wanders, there is 1% of jitter, and a stall has a heavy tail, up to 50 times. */
static double noisy(GRand *random, const World *world, double *ns)
{
    *ns *= exp(g_rand_double_range(random, -0.005, 0.005));
    double factor = 1 + g_rand_double_range(random, -0.01, 0.01);
    if (g_rand_double(random) < world->stall_share)
        factor += 0.05 / g_rand_double_range(random, 1e-3, 1);
    return *ns * factor;
}

static Rounds *simulate(const World *world, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Rounds *rounds = g_new(Rounds, 1);
    rounds->first_slow = G_MAXSIZE;
    double ns = 1e7;
    for (gsize i = 0; i < MOST_ROUNDS; i++) {
        double first = noisy(random, world, &ns);
        double second = noisy(random, world, &ns);
        gboolean base_first = g_rand_boolean(random);
        double arm = base_first ? second : first;
        if (g_rand_double(random) < world->slow_share) {
            arm *= world->slow_factor;
            rounds->first_slow = MIN(rounds->first_slow, i + 1);
        }
        rounds->base[i] = (gint64)(base_first ? first : second);
        rounds->arm[i] = (gint64)arm;
    }
    return rounds;
}

static MeanRatio mean_at(const Rounds *rounds, gsize count)
{
    return estimate_mean_ratio(rounds->base, rounds->arm, count, DEFAULT_ALPHA * MEAN_ALPHA_SHARE);
}

static Estimate median_at(const Rounds *rounds, gsize count)
{
    return estimate_paired_ratio(rounds->base, rounds->arm, count, DEFAULT_ALPHA);
}

static gsize next_look(gsize count)
{
    return count + 1 + count / 50;
}

typedef struct {
    Verdict verdict;
    gsize count;
    gsize count_by_median; /* at which the median alone had a verdict */
} Ending;

static Ending run_gate(const Rounds *rounds)
{
    Ending ending = {.verdict = VERDICT_INCONCLUSIVE};
    for (gsize count = 1; count <= MOST_ROUNDS; count = next_look(count)) {
        Verdict by_median = verdict_of_gate(median_at(rounds, count), LIMIT);
        if (by_median != VERDICT_INCONCLUSIVE && !ending.count_by_median)
            ending.count_by_median = count;
        ending.verdict = verdict_of_gate_with_mean(by_median, mean_at(rounds, count), LIMIT);
        ending.count = count;
        if (ending.verdict != VERDICT_INCONCLUSIVE)
            break;
    }
    return ending;
}

static void an_unchanged_program_passes_in_heavy_noise()
{
    const World world = {.stall_share = 0.1};
    int passed = 0, delayed = 0, trials = 300;
    for (int trial = 0; trial < trials; trial++) {
        g_autofree Rounds *rounds = simulate(&world, trial);
        Ending ending = run_gate(rounds);
        g_assert_cmpint(ending.verdict, !=, VERDICT_REGRESSION);
        passed += ending.verdict == VERDICT_PASS;
        delayed += ending.count > 2 * ending.count_by_median;
    }
    g_test_message("of %d, %d passed and %d took over twice the rounds", trials, passed, delayed);
    g_assert_cmpint(passed, >=, trials * 95 / 100);
    g_assert_cmpint(delayed, <=, trials / 4);
}

static void the_bounds_hold_in_heavy_noise()
{
    const World world = {.stall_share = 0.3};
    for (int trial = 0; trial < 100; trial++) {
        g_autofree Rounds *rounds = simulate(&world, trial);
        for (gsize count = 1; count <= MOST_ROUNDS; count = next_look(count)) {
            Estimate ratio = mean_at(rounds, count).ratio;
            g_assert_cmpfloat(ratio.low, <, 1);
            g_assert_cmpfloat(ratio.high, >, 1);
        }
    }
}

static void slow_starts_that_were_seen_fail_the_gate()
{
    const World worlds[] = {
        {.slow_share = 0.2, .slow_factor = 10},
        {.slow_share = 0.2, .slow_factor = 1.3},
        {.slow_share = 0.1, .slow_factor = 2},
        {.slow_share = 0.05, .slow_factor = 5},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(worlds); i++) {
        int seen = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            g_autofree Rounds *rounds = simulate(&worlds[i], trial);
            Ending ending = run_gate(rounds);
            if (ending.count < rounds->first_slow)
                continue;
            g_assert_cmpint(ending.verdict, ==, VERDICT_REGRESSION);
            seen++;
        }
        g_assert_cmpint(seen, >=, TRIALS / 4);
    }
}

static void a_change_follows_the_mean_where_starts_are_slow()
{
    const World world = {.slow_share = 0.2, .slow_factor = 10};
    g_autofree Rounds *rounds = simulate(&world, 1);
    g_assert_cmpint(verdict_of_change_with_mean(VERDICT_SAME, mean_at(rounds, 40)), ==,
                    VERDICT_INCONCLUSIVE);
    g_assert_cmpint(verdict_of_change_with_mean(VERDICT_SAME, mean_at(rounds, 400)), ==,
                    VERDICT_SLOWER);
    MeanRatio reversed = estimate_mean_ratio(rounds->arm, rounds->base, 400, 0.001);
    g_assert_cmpint(verdict_of_change_with_mean(VERDICT_SAME, reversed), ==, VERDICT_FASTER);
}

static void one_stall_withholds_no_change()
{
    g_autofree Rounds *rounds = simulate(&(World){}, 1);
    rounds->arm[7] *= 50;
    g_assert_cmpint(verdict_of_change_with_mean(VERDICT_SAME, mean_at(rounds, 30)), ==,
                    VERDICT_SAME);
}

static void more_gates_need_more_rounds()
{
    g_autoptr(Result) result = result_new();
    Arm *base = result_add_arm(result, "base"), *arm = result_add_arm(result, "new");
    g_assert_cmpuint(least_rounds_for_verdict(result), ==, 12);
    result->one_sided = TRUE;
    result_set_gate(result, METRIC_WALL, LIMIT);
    result_set_gate(result, METRIC_PEAK_RSS, LIMIT);
    guint least = least_rounds_for_verdict(result);
    g_assert_cmpuint(least, >, 12);
    for (guint count = 1; count <= least; count++) {
        arm_add_value(base, METRIC_WALL, 100);
        arm_add_value(arm, METRIC_WALL, 100000);
        Verdict expected = count == least ? VERDICT_REGRESSION : VERDICT_INCONCLUSIVE;
        g_assert_cmpint(check_verdict(result), ==, expected);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/unchanged", an_unchanged_program_passes_in_heavy_noise);
    g_test_add_func("/bounds", the_bounds_hold_in_heavy_noise);
    g_test_add_func("/gate", slow_starts_that_were_seen_fail_the_gate);
    g_test_add_func("/change", a_change_follows_the_mean_where_starts_are_slow);
    g_test_add_func("/one-stall", one_stall_withholds_no_change);
    g_test_add_func("/least-rounds", more_gates_need_more_rounds);
    return g_test_run();
}
