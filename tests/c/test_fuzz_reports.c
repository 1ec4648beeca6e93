/* What a driver, the probe and perf report: damage is refused, or the figures still add up. */
#include "../../bench/analysis/why.h"
#include "../../bench/measure/instruments/perf.h"
#include "../../bench/measure/instruments/phases.h"
#include "../../bench/measure/instruments/profile.h"
#include "../../drivers/probe/record.h"
#include "fuzz.h"

enum {
    START_NS = 1000,
    END_NS = 9000,
    FAULTS = 500,
};

static gint64 sum_of_series(const Arm *arm, const char *suffix)
{
    gint64 sum = 0;
    FOR_EACH (const Series, series, arm->series) {
        g_assert_cmpuint(series->values->len, ==, 1);
        g_assert_cmpint(series_values(series)[0], >=, 0);
        sum += g_str_has_suffix(series->metric, suffix) ? series_values(series)[0] : 0;
    }
    return sum;
}

static void driver_reports()
{
    const char text[] = "{\"start_ns\":2000,\"start_faults\":40,\"phases\":["
                        "{\"name\":\"core\",\"ns\":900,\"faults\":70},"
                        "{\"name\":\"main\",\"ns\":3000,\"faults\":200},"
                        "{\"name\":\"program\",\"ns\":10,\"faults\":0}]}\n";
    LaunchReply reply = {START_NS, END_NS, .usage.ru_minflt = FAULTS};
    int taken = 0;
    fuzz_begin();
    for (int left = fuzz_count(10000); left > 0; left--) {
        g_autoptr(Result) result = result_new();
        g_autoptr(GString) report = fuzz_damaged(text, strlen(text));
        g_autoptr(GError) error = nullptr;
        Arm *arm = result_add_arm(result, "arm");
        g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(Count));
        if (!phases_add(arm, report, &reply, counts, &error)) {
            g_assert_nonnull(error);
            continue;
        }
        g_assert_cmpint(sum_of_series(arm, "_ns"), ==, END_NS - START_NS);
        g_assert_cmpint(sum_of_series(arm, "_faults"), ==, FAULTS);
        taken++;
    }
    g_assert_cmpint(taken, >, 0);
}

static void add_record(GString *log, Record head, const char *first, const char *second)
{
    const char *fields[] = {first, second, first};
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        head.field_bytes += strlen(fields[i]) + 1;
    g_string_append_len(log, (const char *)&head, sizeof head);
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        g_string_append_len(log, fields[i], (gssize)strlen(fields[i]) + 1);
}

/* Sound records in no sensible order, from two processes of two threads. */
static GString *random_log()
{
    static const char *const words[] = {
        "import", "import",   "pth", "find", "core", "program", "site",      "a.pth",
        "a\xFF",  "__main__", "",    "\2",   "\17",  "\21",     "m1 a.py\n", "300000"};
    GString *log = g_string_new(nullptr);
    guint64 ns = START_NS;
    for (gsize left = fuzz_below(60); left > 0; left--) {
        ns += fuzz_below(400) - 50;
        Record head = {ns, 1 + !fuzz_below(8), !fuzz_below(8), 1 + fuzz_below(RECORD_TICK)};
        const char *first = FUZZ_PICK(words);
        add_record(log, head, first, FUZZ_PICK(words));
    }
    return log;
}

static gint64 sum_of_parts(const NamedList *parts)
{
    gint64 sum = 0;
    FOR_EACH (const ProfilePart, part, parts->items) {
        g_assert_cmpuint(part->ns->len, ==, 1);
        g_assert_cmpint(times_at(part->ns, 0), >=, 0);
        sum += times_at(part->ns, 0);
    }
    return sum;
}

static void check_profile(const Trace *trace)
{
    g_autoptr(Result) result = result_new();
    Arm *arm = result_add_arm(result, "arm");
    g_autoptr(Places) places = places_new();
    profile_add_trace(arm, trace, places, END_NS - START_NS);
    const Profile *profile = arm->profile;
    g_assert_cmpint(sum_of_parts(profile->phases), ==, END_NS - START_NS);
    gint64 ns = times_at(profile->outside_modules_ns, 0);
    FOR_EACH (const ProfilePart, module, profile->modules->items)
        ns += sum_of_parts(module->steps);
    g_assert_cmpint(ns, ==, END_NS - START_NS);

    g_autofree char *text = result_to_text(result);
    g_autoptr(Result) again = result_parse(text, strlen(text), nullptr);
    g_assert_nonnull(again);
}

static void probe_logs()
{
    int taken = 0;
    fuzz_begin();
    for (int left = fuzz_count(2000); left > 0; left--) {
        g_autoptr(GString) sound = random_log();
        g_autoptr(GString) damaged = fuzz_damaged(sound->str, sound->len);
        const GString *log = left % 2 ? sound : damaged;
        /* A GString has room to spare, which would hide a read past the end. */
        g_autofree char *exact = g_memdup2(log->str, MAX(log->len, 1));
        g_autoptr(Trace) trace = trace_parse(exact, log->len, START_NS, END_NS);
        if (!trace)
            continue;
        FOR_EACH (const TraceSpan, span, trace->spans)
            g_assert_true(0 <= span->start_ns && span->start_ns <= span->end_ns &&
                          span->end_ns <= END_NS - START_NS);
        check_profile(trace);
        taken++;
    }
    g_assert_cmpint(taken, >, 0);
}

static void a_record_out_of_order_does_not_make_its_process_the_longest()
{
    g_autoptr(GString) log = g_string_new(nullptr);
    add_record(log, (Record){2000, 1, 1, RECORD_EXECUTABLE}, "long", "");
    add_record(log, (Record){3001, 2, 2, RECORD_EXECUTABLE}, "short", "");
    add_record(log, (Record){3000, 2, 3, RECORD_END}, "", "");
    add_record(log, (Record){8000, 1, 1, RECORD_END}, "", "");
    g_autoptr(Trace) trace = trace_parse(log->str, log->len, START_NS, END_NS);
    g_assert_cmpstr(trace->executable, ==, "long");
}

static void check_sample(gint64 ns, const char *function, const char *file, void *count)
{
    g_assert_cmpint(ns, >=, 0);
    g_assert_null(strchr(function, '\n'));
    g_assert_null(strchr(file, '\n'));
    ++*(int *)count;
}

static void perf_output()
{
    const char text[] = "  81.123456789:   7f00aa r_object (/lib/libpython3.so)\n"
                        "  81.123556789:   ffffffff8100 [unknown] ([kernel.kallsyms])\n";
    g_autofree char *whole = g_strdup(text);
    int count = 0;
    perf_parse(whole, check_sample, &count);
    g_assert_cmpint(count, ==, 2);
    fuzz_begin();
    for (int left = fuzz_count(20000); left > 0; left--) {
        g_autoptr(GString) damaged = fuzz_damaged(text, strlen(text));
        g_autofree char *exact = g_strdup(damaged->str);
        perf_parse(exact, check_sample, &count);
    }
    g_assert_cmpint(count, >, 2);
}

static void a_short_list_counts_as_one_filled_with_zeros()
{
    fuzz_begin();
    for (int left = fuzz_count(2000); left > 0; left--) {
        double values[60], filled[60] = {};
        gsize count = 1 + fuzz_below(60), stored = 1 + fuzz_below(count);
        int least = -(int)fuzz_below(20);
        for (gsize i = 0; i < stored; i++)
            values[i] = filled[i] = g_random_int_range(least, least + 20);
        Estimate padded = estimate_padded_median(values, stored, count, DEFAULT_ALPHA);
        Estimate plain = estimate_median(filled, count, DEFAULT_ALPHA);
        g_assert_true(padded.value == plain.value && padded.low == plain.low &&
                      padded.high == plain.high && padded.count == plain.count);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/driver", driver_reports);
    g_test_add_func("/probe", probe_logs);
    g_test_add_func("/probe-order", a_record_out_of_order_does_not_make_its_process_the_longest);
    g_test_add_func("/perf", perf_output);
    g_test_add_func("/short-lists", a_short_list_counts_as_one_filled_with_zeros);
    return g_test_run();
}
