/* The search of `bisect`, on seeded histories with noisy glances. */
#include "../../bench/experiment/bisect/search.h"

#include <math.h>

enum {
    COMMITS = 501,
    TRIALS = 500,
};

constexpr double STEP = 0.04;
constexpr double SIZE = 0.015;
constexpr double NOISE = 0.005;

typedef struct {
    GRand *random;
    double levels[COMMITS];
    bool broken[COMMITS], suspects[COMMITS];
    guint before[COMMITS]; /* of a confirmed step, plus one */
    guint glances;
} History;

static Glance noisy(History *history, guint old, guint new)
{
    double radius = sqrt(-2 * log(1 - g_rand_double(history->random)));
    double noise = NOISE * radius * cos(2 * G_PI * g_rand_double(history->random));
    return (Glance){history->levels[new] - history->levels[old] + noise, NOISE};
}

static Tried glance(void *state, guint old, guint new, Glance *found)
{
    History *history = state;
    g_assert_false(history->broken[old]);
    history->glances++;
    *found = noisy(history, old, new);
    return history->broken[new] ? TRIED_NO : TRIED_YES;
}

static Tried confirm(void *state, guint old, guint new)
{
    History *history = state;
    for (guint i = old; i <= new; i++)
        g_assert_true(history->broken[i] == (i != old && i != new) || new - old > 6);
    if (history->levels[new] - history->levels[old] < SIZE / 2)
        return TRIED_NO;
    history->before[new] = old + 1;
    return TRIED_YES;
}

static guint plant(History *history, guint first, guint last)
{
    guint commit = g_rand_int_range(history->random, (gint32)first, (gint32)last + 1);
    for (guint i = commit; i < COMMITS; i++)
        history->levels[i] += STEP;
    return commit;
}

static Searched search(History *history)
{
    Path path = {history, glance, confirm, COMMITS, history->suspects, SIZE};
    return search_path(&path, noisy(history, 0, COMMITS - 1));
}

static double mean_glances_for_two_steps(gboolean are_suspects, gboolean others_are)
{
    guint found = 0, glances = 0;
    for (guint seed = 0; seed < TRIALS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        History history = {.random = random};
        guint first = plant(&history, 1, COMMITS - 1), second = plant(&history, 1, COMMITS - 1);
        for (guint i = 1; i < COMMITS; i++)
            history.suspects[i] =
                i == first || i == second ? are_suspects : others_are && i % 97 == 0;
        g_assert_true(search(&history).is_finished);
        found += history.before[first] == first && history.before[second] == second;
        glances += history.glances;
    }
    g_test_message("both in %u of %d, with %u glances", found, TRIALS, glances / TRIALS);
    g_assert_cmpuint(found, >=, TRIALS * 97 / 100);
    return (double)glances / TRIALS;
}

static void test_two_steps(void)
{
    double blind = mean_glances_for_two_steps(FALSE, FALSE);
    g_assert_cmpfloat(blind, <, 30);
    g_assert_cmpfloat(mean_glances_for_two_steps(TRUE, TRUE), <, blind / 2);
    g_assert_cmpfloat(mean_glances_for_two_steps(FALSE, TRUE), <, blind * 1.5);
}

static void test_broken_stretch(void)
{
    for (guint seed = 0; seed < TRIALS / 10; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        History history = {.random = random};
        for (guint i = 200; i < 300; i++)
            history.broken[i] = true;
        plant(&history, 200, 300);
        search(&history);
        g_assert_cmpuint(history.before[300], ==, 200);
        g_assert_cmpuint(history.glances, <, 60);
    }
}

static void test_creep(void)
{
    for (guint seed = 0; seed < TRIALS / 10; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        History history = {.random = random};
        for (guint i = 0; i < COMMITS; i++)
            history.levels[i] = 2 * STEP * i / COMMITS;
        g_assert_true(search(&history).has_creep);
        g_assert_cmpuint(history.glances, <, 80);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/search/two-steps", test_two_steps);
    g_test_add_func("/search/broken-stretch", test_broken_stretch);
    g_test_add_func("/search/creep", test_creep);
    return g_test_run();
}
