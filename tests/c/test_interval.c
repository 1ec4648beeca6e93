#include "../../bench/stats/verdict.h"

#include <math.h>
#include <stdlib.h>

static void ranks_match_the_table()
{
    const gsize counts[] = {1, 11, 12, 20, 30, 50, 100, 200, 500};
    const gsize ranks[] = {0, 0, 1, 3, 7, 15, 35, 79, 215};
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++)
        g_assert_cmpuint(interval_rank(counts[i], 0.05), ==, ranks[i]);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void selection_agrees_with_sorting()
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (gsize count = 1; count < 300; count++) {
        double values[300], sorted[300];
        for (gsize i = 0; i < count; i++)
            sorted[i] = values[i] = g_rand_int_range(random, 0, count % 2 ? 5 : 100000);
        qsort(sorted, count, sizeof *sorted, ascending);
        Estimate estimate = estimate_median(values, count, 0.05);
        gsize rank = interval_rank(count, 0.05);
        g_assert_cmpfloat(estimate.value, ==, (sorted[count / 2] + sorted[(count - 1) / 2]) / 2);
        g_assert_cmpfloat(estimate.low, ==, rank ? sorted[rank - 1] : -INFINITY);
        g_assert_cmpfloat(estimate.high, ==, rank ? sorted[count - rank] : INFINITY);
    }
}

enum {
    ROUNDS = 150,
    TRIALS = 1000,
};

/* A time with 1% of jitter, and one time in ten a heavy-tailed delay. */
static gint64 noisy(GRand *random, double ns)
{
    double delay = g_rand_double(random) < 0.1 ? 0.05 / g_rand_double_range(random, 1e-3, 1) : 0;
    return (gint64)(ns * (1 + g_rand_double_range(random, -0.01, 0.01) + delay));
}

/* A host whose speed wanders, also between the two samples of a round. */
static void simulate(GRand *random, double ratio, gint64 *base, gint64 *arm)
{
    double ns = 1e7;
    for (int round = 0; round < ROUNDS; round++) {
        gboolean base_first = g_rand_boolean(random);
        for (int turn = 0; turn < 2; turn++) {
            ns *= exp(g_rand_double_range(random, -0.015, 0.02));
            if (base_first == !turn)
                base[round] = noisy(random, ns);
            else
                arm[round] = noisy(random, ns * ratio);
        }
    }
}

static void holds_its_error_rate_when_looked_at_every_round()
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int ever_wrong = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        gint64 base[ROUNDS], arm[ROUNDS];
        simulate(random, 1.03, base, arm);
        gboolean wrong = FALSE;
        for (gsize count = 1; count <= ROUNDS && !wrong; count++) {
            Estimate ratio = estimate_paired_ratio(base, arm, count, 0.05);
            wrong = ratio.low > 1.03 || ratio.high < 1.03;
        }
        ever_wrong += wrong;
    }
    g_test_message("wrong at some round in %d of %d", ever_wrong, TRIALS);
    g_assert_cmpint(ever_wrong, <=, TRIALS / 20);
    g_assert_cmpint(ever_wrong, >, 0);
}

static int count_gates(double ratio, Verdict wanted)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int count = 0;
    for (int trial = 0; trial < 200; trial++) {
        gint64 base[ROUNDS], arm[ROUNDS];
        simulate(random, ratio, base, arm);
        Verdict verdict = VERDICT_INCONCLUSIVE;
        for (gsize rounds = 1; rounds <= ROUNDS && verdict == VERDICT_INCONCLUSIVE; rounds++)
            verdict = verdict_of_gate(estimate_paired_ratio(base, arm, rounds, 0.05), 1.02);
        count += verdict == wanted;
    }
    return count;
}

static void gate_tells_none_from_four_percent()
{
    g_assert_cmpint(count_gates(1, VERDICT_PASS), ==, 200);
    g_assert_cmpint(count_gates(1.04, VERDICT_REGRESSION), ==, 200);
}

static void verdicts_follow_the_whole_interval()
{
    g_assert_cmpint(verdict_of_change((Estimate){1.005, 1.001, 1.009}), ==, VERDICT_SAME);
    g_assert_cmpint(verdict_of_change((Estimate){1.01, 1.001, 1.02}), ==, VERDICT_SLOWER);
    g_assert_cmpint(verdict_of_change((Estimate){0.9, 0.8, 0.999}), ==, VERDICT_FASTER);
    g_assert_cmpint(verdict_of_change((Estimate){1, 0.98, 1.005}), ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(verdict_of_gate((Estimate){1, -INFINITY, INFINITY}, 1.02), ==,
                    VERDICT_INCONCLUSIVE);
    g_assert_true(change_is_precise((Estimate){3, 2.98, 3.03}));
    g_assert_false(change_is_precise((Estimate){1.2, 1.15, 1.25}));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/ranks", ranks_match_the_table);
    g_test_add_func("/selection", selection_agrees_with_sorting);
    g_test_add_func("/error-rate", holds_its_error_rate_when_looked_at_every_round);
    g_test_add_func("/gate", gate_tells_none_from_four_percent);
    g_test_add_func("/verdicts", verdicts_follow_the_whole_interval);
    return g_test_run();
}
