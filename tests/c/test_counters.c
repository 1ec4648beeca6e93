/* What becomes of a counter and its phases, on recorded readings. */
#include "../../bench/measure/instruments/phases.h"

#define EVENT "page-faults"

/* Recorded of this event on starts of Python. It was bound to one CPU, as a hardware event of a
 * hybrid processor is to one kind of core. The program stayed there, ran on the other, or moved. */
static const Reading whole = {1133, 37190245, 37190245};
static const Reading unscheduled = {0, 33699820, 0};
static const Reading hybrid = {1126, 34859311, 29853691};
/* Derived from the first, as if it had taken turns with two others. */
static const Reading multiplexed = {378, 37190245, 12396748};

static const char report_text[] =
    "{\"start_ns\":10,\"start_faults\":0,\"start_counts\":[100],\"phases\":["
    "{\"name\":\"core\",\"ns\":10,\"faults\":0,\"counts\":[1000]}]}\n";

static const Reading *next_reading;

/* The host has no other event. */
static gboolean read_recorded(const char *event, int fd, Reading *reading)
{
    *reading = *next_reading;
    return g_str_equal(event, EVENT);
}

static void take_sample(Counters *counters, Sample *sample, const Reading *reading)
{
    Instrument instrument = instrument_counters(counters);
    next_reading = reading;
    instrument.before(counters, sample);
    instrument.after(counters, sample);
    g_autoptr(GString) report = g_string_new(report_text);
    g_autoptr(GArray) counts = counters_of_last_sample(counters);
    g_assert_true(phases_add(sample->arm, report, &sample->reply, counts, nullptr));
    arm_add_value(sample->arm, METRIC_WALL, reply_wall_ns(&sample->reply));
    g_assert_true(instrument.record(counters, sample, nullptr));
}

/* Of a whole reading and then this one. Free it. */
static Result *measure(const Reading *second)
{
    next_reading = &whole;
    g_autoptr(Counters) counters =
        counters_new((const char *[]){EVENT, nullptr}, read_recorded, nullptr);
    g_assert_null(counters_obstacle(counters, EVENT));
    g_autoptr(Launcher) launcher = launcher_new(STREAMS_QUIET, nullptr);
    Result *result = result_new();
    Sample sample = {
        .arm = result_add_arm(result, "driver"), .launcher = launcher, .reply.end_ns = 100};
    take_sample(counters, &sample, &whole);
    take_sample(counters, &sample, second);
    counters_describe(counters, result);
    return result;
}

static void the_phases_of_a_whole_reading_add_up()
{
    g_autoptr(Result) result = measure(&whole);
    const Arm *arm = result->arms->pdata[0];
    g_assert_cmpint(series_values(arm_series(arm, EVENT))[1], ==, 1133);
    g_assert_cmpint(series_values(arm_series(arm, "phase_exec_" EVENT))[1], ==, 100);
    g_assert_cmpint(series_values(arm_series(arm, "phase_core_" EVENT))[1], ==, 1000);
    g_assert_cmpint(series_values(arm_series(arm, "phase_exit_" EVENT))[1], ==, 33);
}

static void a_flawed_reading_leaves_no_count(gconstpointer data)
{
    g_autoptr(Result) result = measure(data);
    FOR_EACH (const Series, series, ((const Arm *)result->arms->pdata[0])->series)
        g_assert_null(strstr(series->metric, EVENT));
    const char *reason = data == &unscheduled ? "never counted" : "only part";
    g_assert_nonnull(strstr(texts_get(result->unavailable, EVENT), reason));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/whole", the_phases_of_a_whole_reading_add_up);
    g_test_add_data_func("/unscheduled", &unscheduled, a_flawed_reading_leaves_no_count);
    g_test_add_data_func("/hybrid", &hybrid, a_flawed_reading_leaves_no_count);
    g_test_add_data_func("/multiplexed", &multiplexed, a_flawed_reading_leaves_no_count);
    return g_test_run();
}
