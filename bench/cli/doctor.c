#include "../measure/interrupt.h"
#include "../report/text.h"
#include "commands.h"
#include "measuring.h"
#include "prepare.h"

#include <math.h>

static const char HOST[] = "This host";
static const double TRIAL_S = 3;

static void add(json_t *findings, const char *topic, gboolean ok, char *text)
{
    json_array_append_new(findings, json_pack("{ss ss sb so}", "subject", HOST, "topic", topic,
                                              "ok", ok, "text", json_text(text)));
    g_free(text);
}

static void examine_tools(json_t *findings)
{
    static const char *const tools[][3] = {
        {"perf", "why can name C functions", "install linux-perf for why to name C functions"},
        {"valgrind", "check can gate on simulated instructions",
         "install it for check to gate on simulated instructions"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(tools); i++) {
        g_autofree char *path = g_find_program_in_path(tools[i][0]);
        add(findings, tools[i][0], path != NULL, g_strdup(tools[i][path ? 1 : 2]));
    }
}

static void examine_trial(const Result *trial, json_t *findings)
{
    const char *obstacle = texts_get(trial->unavailable, "instructions");
    const char *scope = texts_get(trial->counters, "instructions");
    add(findings, "counters", !obstacle,
        obstacle ? g_strdup_printf("%s: gate on " METRIC_SIMULATED " instead", obstacle)
                 : g_strdup_printf("hardware counters work, in %s scope", scope));
    const Sampling *sampling = result_sampling(trial, NULL);
    gboolean pinned = sampling && sampling->pinned;
    add(findings, "pinning", pinned,
        g_strdup(pinned ? "works" : "is refused, which widens intervals: allow sched_setaffinity"));

    g_autoptr(GPtrArray) comparisons = compare_arms(trial, NULL);
    Estimate ratio =
        comparisons->len ? ((Comparison *)comparisons->pdata[0])->ratio : (Estimate){0};
    double half_width = (ratio.high - ratio.low) / 2;
    if (!ratio.count || !isfinite(half_width))
        add(findings, "resolution", FALSE,
            g_strdup("unknown, since Python failed or was too slow"));
    else
        add(findings, "resolution", half_width <= PRECISION,
            g_strdup_printf("a change of %.1f%% in an empty start shows in %g s (%zu rounds); %s",
                            half_width * 100, TRIAL_S, ratio.count,
                            half_width <= PRECISION ? "four times as long halves that"
                                                    : "stop other work, or raise --budget"));
}

/* Measures an empty start against itself. */
static gboolean examine_host(const char *python, json_t *findings, GError **error)
{
    Options options = {0};
    g_auto(Measuring) measuring = {0};
    g_autoptr(Result) trial = result_new();
    g_autofree char *quoted = g_shell_quote(python);
    g_autofree char *command = g_strconcat(quoted, " -I -B -c pass", NULL);
    if (!measuring_begin(&measuring, &verb_doctor, &options, FALSE, error))
        return FALSE;
    for (int side = 0; side < 2; side++)
        commands_add(trial, command, NULL);
    measuring.settings.rounds = MAX_ROUNDS; /* for all of the time, however soon it is settled */
    measuring_sample(&measuring, trial, TRIAL_S);
    examine_trial(trial, findings);
    examine_tools(findings);
    return TRUE;
}

static void print_findings(const json_t *findings)
{
    enum {
        TEXT_COLUMN = 22
    };
    g_autoptr(GString) out = g_string_new(NULL);
    const char *subject = NULL;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (g_strcmp0(subject, json_text_at(finding, "subject")) != 0) {
            g_string_append(out, subject ? "\n" : "");
            text_append_wrapped(out, 0, subject = json_text_at(finding, "subject"));
        }
        g_autofree char *label =
            g_strdup_printf("%-6s%s", json_is_true(json_object_get(finding, "ok")) ? "ok" : "note",
                            json_text_at(finding, "topic"));
        gsize start = out->len;
        text_append_wrapped(out, TEXT_COLUMN, json_text_at(finding, "text"));
        g_string_overwrite(out, start + 2, label);
    }
    print_data(out);
}

static ExitStatus doctor(const Options *options, GError **error)
{
    interrupt_catch();
    json_t *request =
        json_pack("{so}", "pythons", json_text_array((const char **)options->pythons));
    g_autoptr(json_t) answer = prepare_call("doctor", request, error), findings = json_array();
    if (!answer || !examine_host(json_text_at(answer, "executable"), findings, error) ||
        interrupt_signal())
        return EXIT_ERROR;
    json_array_extend(findings, json_object_get(answer, "findings"));
    g_autoptr(json_t) whole = json_pack("{sO}", "findings", findings);
    if (options->json)
        print_json(whole);
    else
        print_findings(findings);
    return EXIT_DONE;
}

const Verb verb_doctor = {
    .name = "doctor",
    .bit = DOCTOR,
    .operands = "",
    .summary = "Say what works on this host, and what would mislead",
    .description = "Checks counters, pinning, the compiler and the interpreters, and measures how "
                   "small a change this host can resolve. For each PYTHON (by default python3) it "
                   "names what slows every start, and the fix.",
    .examples = {"startbench doctor -p .venv"},
    .run = doctor,
};
