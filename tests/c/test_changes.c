/* Change points in seeded histories, whose jobs differ by more than their intervals say. */
#include "../../bench/stats/changes.h"

#include <math.h>

enum {
    MOST_POINTS = 200,
    TRIALS = 300,
};

constexpr double ALPHA = 0.01;
constexpr double ERROR_WITHIN_JOB = 0.002;

typedef struct {
    gsize count;
    double spread;      /* between jobs */
    double spike_share; /* of jobs, which are off by up to 30% */
    gsize first, last;  /* these points, and those between them, each add `rise` */
    double rise;
} World;

static GArray *changes_in(const World *world, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    double values[MOST_POINTS], errors[MOST_POINTS], level = 1;
    for (gsize i = 0; i < world->count; i++) {
        double radius = sqrt(-2 * log(1 - g_rand_double(random)));
        level += i >= world->first && i <= world->last ? world->rise : 0;
        values[i] = level + world->spread * radius * cos(2 * G_PI * g_rand_double(random));
        if (g_rand_double(random) < world->spike_share && i > 0 && i + 1 < world->count)
            values[i] += g_rand_double_range(random, -0.3, 0.3);
        errors[i] = ERROR_WITHIN_JOB;
    }
    return changes_find(values, errors, world->count, ALPHA);
}

static void test_false_alarms(void)
{
    const World worlds[] = {{2, 0.05},   {3, 0.05},  {4, 0.05},   {6, 0.05},
                            {5, 0.01},   {5, 0.03},  {9, 0.03},   {12, 0.02},
                            {30, 0.005}, {30, 0.03}, {200, 0.02}, {50, 0.01, 0.01}};
    guint alarms = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(worlds); i++) {
        for (guint32 seed = 0; seed < TRIALS; seed++) {
            g_autoptr(GArray) changes = changes_in(&worlds[i], seed);
            alarms += changes->len > 0;
        }
        g_test_message("%u false alarms after %zu worlds", alarms, i + 1);
    }
    g_assert_cmpfloat(alarms, <=, ALPHA * TRIALS * G_N_ELEMENTS(worlds));
}

static void assert_found(World world, gboolean is_gradual)
{
    double size = world.rise * (double)(world.last - world.first + 1);
    guint found = 0;
    for (guint32 seed = 0; seed < TRIALS; seed++) {
        g_autoptr(GArray) changes = changes_in(&world, seed);
        const Change *change = (Change *)changes->data;
        found += changes->len == 1 && change->is_gradual == is_gradual &&
                 fabs(change->size - size) < size / 3 && change->before < world.last &&
                 change->after >= world.first;
    }
    g_test_message("found in %u of %d", found, TRIALS);
    g_assert_cmpuint(found, >=, TRIALS * 9 / 10);
}

static void test_steps(void)
{
    assert_found((World){40, 0.01, 0, 20, 20, 0.05}, FALSE);
    assert_found((World){40, 0.01, 0.03, 20, 20, 0.27}, FALSE);
    assert_found((World){40, 0.005, 0, 39, 39, 0.1}, FALSE);
}

static void test_creep(void)
{
    assert_found((World){40, 0.005, 0, 10, 29, 0.015}, TRUE);
    assert_found((World){21, 0.01, 0, 1, 20, 0.015}, TRUE);
    assert_found((World){200, 0.01, 0, 1, 199, 0.0005}, TRUE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/changes/false-alarms", test_false_alarms);
    g_test_add_func("/changes/steps", test_steps);
    g_test_add_func("/changes/creep", test_creep);
    return g_test_run();
}
