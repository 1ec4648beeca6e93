/* The error rates of a whole gate, with its own stopping rules, on seeded rounds whose noise drifts
 * and has heavy tails. The change is exactly at the limit, where each wrong verdict is likeliest.
 */
#include "../../bench/analysis/judge.h"
#include "../../bench/analysis/stopping.h"

#include "../../bench/analysis/growth.h"
#include "../../drivers/activity_names.h"

#include <math.h>

constexpr double LIMIT = 1.02;

typedef struct {
    double change;     /* as a ratio */
    double shown;      /* the share of it that shared rounds show; 0 where there are none */
    guint most_rounds; /* of each kind */
} World;

typedef struct {
    GRand *random;
    double start_ns, spread; /* both wander */
} Machine;

/* Cauchy noise, of which one value in a hundred is over 60 times the usual. */
static void add_round(Machine *machine, Result *result, double change, double noise)
{
    GRand *random = machine->random;
    machine->start_ns *= exp(g_rand_double_range(random, -0.05, 0.05));
    machine->spread = CLAMP(machine->spread * exp(g_rand_double_range(random, -0.3, 0.3)), 0.3, 3);
    for (guint i = 0; i < 2; i++) {
        double cauchy = tan(G_PI * g_rand_double_range(random, -0.5, 0.5));
        double factor = 1 + MIN(fabs(cauchy) * noise * machine->spread, 20);
        arm_add_value(result->arms->pdata[i], METRIC_WALL,
                      llround(machine->start_ns * factor * (i ? change : 1)));
    }
}

static Result *gated_result()
{
    Result *result = result_new();
    result_add_arm(result, "base");
    result_add_arm(result, "new");
    result_set_gate(result, METRIC_WALL, LIMIT);
    result->one_sided = TRUE;
    return result;
}

static void share(Machine *machine, Result *result, const World *world)
{
    g_autoptr(Result) stand_ins = gated_result();
    for (guint round = 0; round < world->most_rounds; round++) {
        add_round(machine, stand_ins, 1 + (world->change - 1) * world->shown, 0.001);
        if (sharing_is_settled(stand_ins, nullptr))
            break;
    }
    for (guint i = 0; i < 2; i++) {
        const GArray *times = arm_series(stand_ins->arms->pdata[i], METRIC_WALL)->values;
        g_array_append_vals(((Arm *)result->arms->pdata[i])->shared_ns, times->data, times->len);
    }
}

static Verdict run_gate(const World *world, GRand *random)
{
    Machine machine = {.random = random, .start_ns = 1e8, .spread = 1};
    g_autoptr(Result) result = gated_result();
    for (guint round = 0; round < world->most_rounds; round++) {
        add_round(&machine, result, world->change, 0.004);
        if (!round && world->shown > 0)
            share(&machine, result, world);
        if (gates_are_settled(result, nullptr))
            break;
    }
    return check_verdict(result);
}

static double share_of(Verdict verdict, const World *world, guint trials)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint count = 0;
    for (guint trial = 0; trial < trials; trial++)
        count += run_gate(world, random) == verdict;
    g_test_message("%+.1f%%, of which %.2f is shown: %u of %u %s", (world->change - 1) * 100,
                   world->shown, count, trials, verdict_name(verdict));
    return (double)count / trials;
}

static void wrong_regressions_are_under_one_in_a_thousand()
{
    const World worlds[] = {{LIMIT, 0, 30}, {LIMIT, 1.8, 30}};
    for (gsize i = 0; i < G_N_ELEMENTS(worlds); i++)
        g_assert_cmpfloat(share_of(VERDICT_REGRESSION, &worlds[i], 5000), <=, 0.001);
}

static void wrong_passes_are_under_one_in_twenty()
{
    const World worlds[] = {{LIMIT, 0, 100}, {LIMIT, 0.66, 100}};
    for (gsize i = 0; i < G_N_ELEMENTS(worlds); i++)
        g_assert_cmpfloat(share_of(VERDICT_PASS, &worlds[i], 500), <=, 0.05);
}

static void clear_changes_are_decided()
{
    g_assert_cmpfloat(share_of(VERDICT_PASS, &(World){1, 1, 100}, 200), >=, 0.95);
    g_assert_cmpfloat(share_of(VERDICT_REGRESSION, &(World){1.04, 0.66, 100}, 200), >=, 0.95);
}

/* For signs that are fair coins, the chance of ever having a bound can be summed exactly. */
static double chance_of_wrong_bound(Betting betting, double alpha)
{
    enum {
        ROUNDS = 2000
    };
    g_autofree double *by_losses = g_new0(double, ROUNDS + 1);
    by_losses[0] = 1;
    double wrong = 0;
    for (gsize count = 1; count <= ROUNDS; count++) {
        for (gsize losses = count; losses > 0; losses--)
            by_losses[losses] = (by_losses[losses] + by_losses[losses - 1]) / 2;
        by_losses[0] /= 2;
        for (gsize losses = 0, rank = bound_rank(betting, count, alpha); losses < rank; losses++) {
            wrong += by_losses[losses];
            by_losses[losses] = 0;
        }
    }
    return wrong;
}

static void a_bound_holds_however_long_it_is_watched()
{
    ErrorRates rates = error_rates_of_gate(1, ROUNDS_SHARED);
    g_assert_cmpfloat(chance_of_wrong_bound(BET_BOLDLY, rates.pass), <=, rates.pass);
    g_assert_cmpfloat(chance_of_wrong_bound(BET_BOLDLY, rates.regression), <=, rates.regression);
    g_assert_cmpfloat(chance_of_wrong_bound(BET_WARILY, 0.05), <=, 0.05);
    g_assert_cmpuint(bound_least_count(rates.pass), ==, 6);
}

static Result *with_shared_rounds(double ratio, double ordinary_ratio)
{
    Result *result = gated_result();
    Arm *base = result->arms->pdata[0], *arm = result->arms->pdata[1];
    arm_add_value(base, METRIC_WALL, 100000);
    arm_add_value(arm, METRIC_WALL, llround(100000 * ordinary_ratio));
    for (gsize round = 0; round < 20; round++) {
        times_add(base->shared_ns, round, 130000);
        times_add(arm->shared_ns, round, llround(130000 * ratio));
    }
    return result;
}

static Verdict after_shared_rounds(double ratio, double ordinary_ratio)
{
    g_autoptr(Result) result = with_shared_rounds(ratio, ordinary_ratio);
    return check_verdict(result);
}

static void shared_rounds_leave_what_is_near_the_limit()
{
    g_assert_cmpint(after_shared_rounds(1.013, 1), ==, VERDICT_PASS);
    g_assert_cmpint(after_shared_rounds(1.014, 1), ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(after_shared_rounds(1.035, 1), ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(after_shared_rounds(1.037, 1), ==, VERDICT_REGRESSION);
}

typedef struct {
    double first, second, garbage; /* changes in three parts, as shares of the start */
} Growth;

/* Each part has noise of its own, and each start a speed of its own. */
static void add_profiled_start(Profile *profile, Growth growth, GRand *random)
{
    gsize round = profile->probed_ns->len;
    double start_ns = 1e8 * g_rand_double_range(random, 0.7, 1.4), total_ns = 0.6 * start_ns;
    times_add(profile->outside_modules_ns, round, llround(total_ns));
    const double shares[] = {0.1 + growth.first, 0.1 + growth.second, 0.2 + growth.garbage};
    const char *const modules[] = {"first", "second", nullptr};
    for (gsize i = 0; i < G_N_ELEMENTS(shares); i++) {
        gint64 ns = llround(shares[i] * start_ns * g_rand_double_range(random, 0.96, 1.04));
        SiteKey garbage = {.phase = "program", .activity = activity_words(ACTIVITY_GARBAGE)->name};
        if (modules[i])
            profile_add_step(profile_module(profile, modules[i], nullptr), "execute", round, ns);
        else
            times_add(profile_site(profile, &garbage)->ns, round, ns);
        total_ns += (double)ns;
    }
    times_add(profile->probed_ns, round, llround(total_ns));
}

/* Shared rounds that show 3% are between the two margins. */
static double share_confirmed(Growth growth, guint trials)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint count = 0;
    for (guint trial = 0; trial < trials; trial++) {
        g_autoptr(Result) result = with_shared_rounds(1.03, 1);
        for (guint round = 0; round < 32 && !growth_is_settled(result, nullptr); round++) {
            add_profiled_start(arm_profile(result->arms->pdata[0]), (Growth){}, random);
            add_profiled_start(arm_profile(result->arms->pdata[1]), growth, random);
        }
        count += check_verdict(result) == VERDICT_REGRESSION;
    }
    return (double)count / trials;
}

static void only_growth_beyond_the_limit_narrows_the_margin()
{
    g_assert_cmpfloat(share_confirmed((Growth){.first = 0.04}, 100), >=, 0.9);
    g_assert_cmpfloat(share_confirmed((Growth){.garbage = 0.02}, 300), ==, 0);
    g_assert_cmpfloat(share_confirmed((Growth){.first = 0.01, .garbage = 0.01}, 300), ==, 0);
    Growth moved = {.first = 0.05, .second = -0.05, .garbage = 0.02};
    g_assert_cmpfloat(share_confirmed(moved, 300), ==, 0);
}

static void a_slow_start_in_an_ordinary_round_withholds_a_shared_pass()
{
    g_assert_cmpint(after_shared_rounds(1, 10), ==, VERDICT_INCONCLUSIVE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/wrong-regression", wrong_regressions_are_under_one_in_a_thousand);
    g_test_add_func("/wrong-pass", wrong_passes_are_under_one_in_twenty);
    g_test_add_func("/clear", clear_changes_are_decided);
    g_test_add_func("/bound", a_bound_holds_however_long_it_is_watched);
    g_test_add_func("/margin", shared_rounds_leave_what_is_near_the_limit);
    g_test_add_func("/causes", only_growth_beyond_the_limit_narrows_the_margin);
    g_test_add_func("/slow-start", a_slow_start_in_an_ordinary_round_withholds_a_shared_pass);
    return g_test_run();
}
