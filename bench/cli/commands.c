#include "commands.h"

#include "../measure/interrupt.h"
#include "../measure/probe.h"
#include "prepare.h"

static gboolean is_assignment(const char *word)
{
    gsize length = strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    return length && word[length] == '=' && !g_ascii_isdigit(*word);
}

static void note_shell_syntax(Result *result, const Arm *arm, const char *text)
{
    g_autoptr(GRegex) quoted = g_regex_new("\\\\.|'[^']*+'|\"(\\\\.|[^\"\\\\]++)*+\"",
                                           G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(quoted, text, -1, 0, "", 0, NULL);
    const char *sign = bare ? strpbrk(bare, "|&;<>$`*") : NULL;
    if (sign)
        result_add_note(result,
                        "Commands run without a shell, so the %c in '%s' is plain text. "
                        "If a shell should read it, use sh -c '...'.",
                        *sign, arm->name);
}

gboolean commands_add(Result *result, const char *text, GError **error)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) problem = NULL;
    if (!g_shell_parse_argv(text, NULL, &words, &problem))
        return FAIL(error, "cannot split the command '%s': %s", text, problem->message);
    guint first = 0;
    while (words[first] && is_assignment(words[first]))
        first++;
    if (!words[first])
        return FAIL(error, "the command '%s' names no program", text);
    Arm *arm = result_add_arm(result, text);
    arm->command = g_strdupv(words + first);
    arm->environment = g_new0(char *, first + 1);
    for (guint i = 0; i < first; i++)
        arm->environment[i] = g_strdup(words[i]);
    arm->inherits_environment = TRUE;
    note_shell_syntax(result, arm, text);
    return TRUE;
}

gboolean commands_name(Result *result, const Options *options, GError **error)
{
    guint named = options->names ? g_strv_length(options->names) : 0;
    if (named > result->arms->len)
        return FAIL(error, "there are %u names for %u commands", named, result->arms->len);
    g_autoptr(UniqueNames) unique = unique_names_new(" #");
    for (guint i = 0; i < result->arms->len; i++) {
        Arm *arm = result->arms->pdata[i];
        g_autofree char *name = g_utf8_make_valid(i < named ? options->names[i] : arm->name, -1);
        g_free(arm->name);
        arm->name = unique_names_claim(unique, name);
    }
    return TRUE;
}

Result *commands_from_operands(const Options *options, GError **error)
{
    g_autoptr(Result) result = result_new();
    for (guint i = 0; options->operands[i]; i++) {
        g_autoptr(Launch) launch = commands_add(result, options->operands[i], error)
                                       ? launch_of_arm(result->arms->pdata[i], error)
                                       : NULL;
        if (!launch)
            return NULL;
    }
    return commands_name(result, options, error) ? g_steal_pointer(&result) : NULL;
}

/* What scripts/prepare/advice.py needs to know of one Python command. */
static json_t *describe(const Arm *arm, const Trace *trace)
{
    json_t *compiled = json_object(), *pth_files = json_array();
    FOR_EACH (const TraceModule, module, trace->modules)
        if (g_strcmp0(module->arrival, "source") == 0)
            json_object_set_new(compiled, module->name, json_string(module->file));
    FOR_EACH (const TracePhase, phase, trace->phases)
        if (phase_is_pth(phase->name))
            json_array_append_new(pth_files, json_string(phase->name));
    g_autoptr(Launch) launch = launch_of_arm(arm, NULL);
    gboolean is_shim = launch && strstr(launch->file, "/shims/");
    return json_pack("{ss ss sb so so}", "name", arm->name, "executable",
                     trace->executable ? trace->executable : "", "is_shim", is_shim, "compiled",
                     compiled, "pth_files", pth_files);
}

/* Advice costs a start of Python, which a gate on two like commands need not pay. */
static gboolean deserves_advice(const json_t *sides)
{
    const json_t *first = json_array_get(sides, 0), *side;
    size_t index;
    json_array_foreach (sides, index, side)
        if (json_is_true(json_object_get(side, "is_shim")) ||
            json_object_size(json_object_get(side, "compiled")) ||
            !json_equal(json_object_get(side, "executable"),
                        json_object_get(first, "executable")) ||
            !json_equal(json_object_get(side, "pth_files"), json_object_get(first, "pth_files")))
            return TRUE;
    return FALSE;
}

void commands_observe(Result *result, double timeout_s)
{
    g_autoptr(json_t) sides = json_array();
    FOR_EACH (Arm, arm, result->arms) {
        g_autoptr(Trace) trace =
            arm->status == ARM_OK && !interrupt_signal() ? probe_observe(arm, timeout_s) : NULL;
        if (trace)
            json_array_append_new(sides, describe(arm, trace));
    }
    if (interrupt_signal() || !deserves_advice(sides))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) notes = prepare_call("advise", json_pack("{sO}", "sides", sides), &error);
    for (size_t i = 0; i < json_array_size(notes); i++)
        result_add_note(result, "%s", json_string_value(json_array_get(notes, i)));
    if (error)
        result_add_note(result, "The commands were not checked for what would mislead: %s",
                        error->message);
}
