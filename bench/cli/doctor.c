#include "../experiment/doctor.h"
#include "../report/text.h"
#include "measuring.h"

enum {
    LABEL_COLUMN = 2,
    TEXT_COLUMN = 22,
};

static void print_as_text(const GPtrArray *diagnoses)
{
    g_autoptr(GString) out = g_string_new(nullptr);
    const char *subject = nullptr;
    FOR_EACH (const Diagnosis, diagnosis, diagnoses) {
        if (g_strcmp0(subject, diagnosis->subject) != 0) {
            g_string_append(out, subject ? "\n" : "");
            subject = diagnosis->subject;
            text_append_wrapped(out, 0, subject);
        }
        g_autofree char *label =
            g_strdup_printf("%-6s%s", diagnosis->is_ok ? "ok" : "note", diagnosis->topic);
        g_autofree char *text = finding_sentence(diagnosis->finding);
        gsize start = out->len;
        text_append_wrapped(out, TEXT_COLUMN, text);
        g_string_overwrite(out, start + LABEL_COLUMN, label);
    }
    print_data(out);
}

static void print_as_json(const GPtrArray *diagnoses)
{
    json_t *findings = json_array();
    FOR_EACH (const Diagnosis, diagnosis, diagnoses) {
        g_autofree char *text = finding_sentence(diagnosis->finding);
        json_t *finding = json_object();
        json_set_text(finding, "subject", diagnosis->subject);
        json_set_text(finding, "topic", diagnosis->topic);
        json_set_boolean(finding, "ok", diagnosis->is_ok);
        json_set_text(finding, "text", text);
        json_array_append_new(findings, finding);
    }
    g_autoptr(json_t) whole = json_object();
    json_object_set_new(whole, "findings", findings);
    print_json(whole);
}

static ExitStatus doctor(const Options *options, GError **error)
{
    g_auto(Measuring) measuring = measuring_new(&verb_doctor, options);
    measuring.saves = FALSE;
    if (!measuring_begin(&measuring, error))
        return EXIT_ERROR;
    g_autoptr(GPtrArray) diagnoses =
        doctor_run(measuring.bench, (const char **)options->pythons, error);
    print_progress_end();
    if (!diagnoses)
        return EXIT_ERROR;
    if (options->json)
        print_as_json(diagnoses);
    else
        print_as_text(diagnoses);
    return EXIT_DONE;
}

const Verb verb_doctor = {
    .name = "doctor",
    .bit = DOCTOR,
    .operands = "",
    .summary = "Say what works on this host, and what would mislead",
    .description =
        "Checks counters, pinning, watching, the compiler and the interpreters, and measures how "
        "small a change this host can resolve. For each PYTHON (by default python3) it "
        "names what slows every start, and the fix.",
    .examples = {"startbench doctor -p .venv"},
    .run = doctor,
};
