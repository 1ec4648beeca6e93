/* The result model: what is read is written back, and a program's output is kept apart. */
#include "../../bench/json.h"
#include "../../bench/result/result.h"

static json_t *written(const Result *result)
{
    g_autofree char *text = result_to_text(result);
    return json_loads(text, 0, nullptr);
}

static void a_stored_file_is_written_back_whole(gconstpointer path)
{
    g_autoptr(json_t) stored = json_load_file(path, 0, nullptr);
    g_autoptr(Result) result = result_read(path, nullptr);
    g_autoptr(json_t) again = written(result);
    if (!json_object_get(stored, "notes"))
        json_object_set_new(stored, "notes", json_array());
    g_assert_true(json_equal(stored, again));
}

static void the_conditions_of_a_run_are_stored()
{
    g_autoptr(Result) result = result_new();
    result_add_arm(result, "arm");
    g_autoptr(json_t) plain = written(result);
    g_assert_null(json_object_get(plain, "expected_exit"));
    result->expected_exit = 2;
    result->input = TRUE;
    result->tty = TRUE;
    g_autofree char *text = result_to_text(result);
    g_autoptr(Result) again = result_parse(text, strlen(text), nullptr);
    g_assert_cmpint(again->expected_exit, ==, 2);
    g_assert_true(again->input);
    g_assert_true(again->tty);
}

static void a_reason_quotes_no_output()
{
    static const struct {
        const char *message, *reason, *output;
    } cases[] = {
        {"it crashed", "it crashed", nullptr},
        {"exited with status 1; its stderr ends:\na\nb", "exited with status 1", "a\nb"},
        {"it behaved differently from stock: stdout line 1 is 'a is b', not 'c'",
         "it behaved differently from stock: stdout line 1 differs", "'a is b', not 'c'"},
        {"it behaved differently from stock: stderr line 2 differs\nit is 'a'",
         "it behaved differently from stock: stderr line 2 differs", "it is 'a'"},
        {"it reported phases that make no sense: a: b\nc", "it reported phases that make no sense",
         "a: b\nc"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Result) result = result_new();
        Arm *arm = result_add_arm(result, "arm");
        arm_set_aside(arm, ARM_FAILED, cases[i].message);
        g_assert_cmpstr(arm->reason, ==, cases[i].reason);
        g_assert_cmpstr(arm->output, ==, cases[i].output);
    }
}

static void a_finding_is_kept_once_and_quotes_no_output()
{
    g_autoptr(Result) result = result_new();
    result_add_finding(result, FINDING_NO_FUNCTIONS, "perf failed; its stderr ends:\nsecret");
    result_add_finding(result, FINDING_NO_FUNCTIONS, "perf failed");
    g_assert_cmpuint(result->findings->len, ==, 1);
    g_autofree char *sentence = finding_sentence(result->findings->pdata[0]);
    g_assert_cmpstr(sentence, ==, "There is no breakdown by C function: perf failed.");
    for (FindingCode code = 0; code < FINDING_CODES; code++)
        g_assert_nonnull(finding_name(code));
}

static void repeated_names_are_numbered()
{
    static const char *const wanted[] = {"a", "a#2", "a", "a", "a#2"};
    static const char *const given[] = {"a", "a#2", "a#3", "a#4", "a#2#2"};
    g_autoptr(UniqueNames) names = unique_names_new("#");
    for (gsize i = 0; i < G_N_ELEMENTS(wanted); i++) {
        g_autofree char *name = unique_names_claim(names, wanted[i]);
        g_assert_cmpstr(name, ==, given[i]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_data_func("/run", "tests/stored/v1-run.json", a_stored_file_is_written_back_whole);
    g_test_add_data_func("/check", "tests/stored/v1-check.json",
                         a_stored_file_is_written_back_whole);
    g_test_add_data_func("/why", "tests/stored/v1-why.json", a_stored_file_is_written_back_whole);
    g_test_add_data_func("/advise", "tests/stored/advice-v1.json",
                         a_stored_file_is_written_back_whole);
    g_test_add_data_func("/bisect", "tests/stored/bisect-v1.json",
                         a_stored_file_is_written_back_whole);
    g_test_add_func("/conditions", the_conditions_of_a_run_are_stored);
    g_test_add_func("/reasons", a_reason_quotes_no_output);
    g_test_add_func("/findings", a_finding_is_kept_once_and_quotes_no_output);
    g_test_add_func("/names", repeated_names_are_numbered);
    return g_test_run();
}
