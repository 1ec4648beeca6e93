#include "../../bench/measure/instruments/reading.h"

#include <string.h>

/* Recorded of page-faults on an empty start. The flawed readings are derived from it. */
enum {
    FAULTS = 744,
    RAN_NS = 8410395,
};

static void a_whole_reading_stands_even_at_zero()
{
    g_assert_null(
        reading_flaw((Reading){.value = FAULTS, .enabled_ns = RAN_NS, .running_ns = RAN_NS}));
    g_assert_null(reading_flaw((Reading){.value = 0, .enabled_ns = RAN_NS, .running_ns = RAN_NS}));
}

static void stopped_clocks_are_no_count()
{
    g_assert_nonnull(strstr(reading_flaw((Reading){}), "never counted"));
}

static void an_event_that_waited_throughout_is_no_count()
{
    g_assert_nonnull(strstr(reading_flaw((Reading){.enabled_ns = RAN_NS}), "never counted"));
}

static void a_thread_that_was_missed_for_a_moment_spoils_the_sum()
{
    Reading reading = {.value = FAULTS, .enabled_ns = RAN_NS, .running_ns = RAN_NS - 1};
    g_assert_nonnull(strstr(reading_flaw(reading), "only part"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/whole", a_whole_reading_stands_even_at_zero);
    g_test_add_func("/stopped", stopped_clocks_are_no_count);
    g_test_add_func("/waiting", an_event_that_waited_throughout_is_no_count);
    g_test_add_func("/partial", a_thread_that_was_missed_for_a_moment_spoils_the_sum);
    return g_test_run();
}
