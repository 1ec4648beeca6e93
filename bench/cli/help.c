/* --help, the man page and bash completion, all written from the tables of verbs and options. */
#include "cli.h"

#include "../report/text.h"

static const char TAGLINE[] = "measure how fast Python starts, and say why";
static const char EXIT_STATUSES[] = "Exit status: 0 done or passed, 1 regression, 2 bad input or "
                                    "failed measurement, 3 gate undecided.";
static const char *const VARIABLES[][2] = {
    {"STARTBENCH_CACHE", "The folder for drivers and fetched interpreters."},
    {"STARTBENCH_CACHE_MB", "The bound on cached drivers, in megabytes (default: 1000)."},
    {"STARTBENCH_CHART_JS", "A copy of Chart.js for dashboards, in place of startbench's own."},
    {"STARTBENCH_PYTHON", "The Python, 3.10 or later, that runs startbench's own scripts."},
    {"CC", "The compiler for drivers."},
    {"NO_COLOR", "Turns colour off."},
};

static const Option *next_option(const Verb *verb, const Option *after)
{
    const Option *row = after ? after + 1 : option_table;
    while (row->name && !(row->verbs & verb->bit))
        row++;
    return row->name ? row : nullptr;
}

/* "-p, --python PYTHON" */
static char *option_form(const Option *option)
{
    char letter[] = {'-', option->letter, ',', ' ', 0};
    return g_strconcat(option->letter ? letter : "", "--", option->name,
                       option->value ? " " : nullptr, option->value, nullptr);
}

/* Free it. */
static char *description_of(const Verb *verb)
{
    return verb->describe ? verb->describe() : g_strdup(verb->description);
}

void help_overview(GString *out)
{
    g_string_append_printf(out, "startbench: %s\n\nUsage: startbench VERB [OPTION]...\n\n",
                           TAGLINE);
    for (const Verb *const *verb = verbs; *verb; verb++)
        g_string_append_printf(out, "  %-11s%s\n", (*verb)->name, (*verb)->summary);
    g_string_append(out, "\nExamples:\n");
    for (const Verb *const *verb = verbs; *verb; verb++)
        g_string_append_printf(out, "  %s\n", (*verb)->examples[0]);
    g_string_append_printf(out,
                           "\n%s\nSee 'startbench VERB --help' for each verb's options, and "
                           "'startbench --version'.\n",
                           EXIT_STATUSES);
}

void help_verb(const Verb *verb, GString *out)
{
    g_string_append_printf(out, "Usage: startbench %s [OPTION]...%s%s\n\n", verb->name,
                           *verb->operands ? " " : "", verb->operands);
    g_autofree char *description = description_of(verb);
    text_append_wrapped(out, 0, description);
    g_string_append(out, "\nOptions:\n");
    for (const Option *option = nullptr; (option = next_option(verb, option));) {
        g_autofree char *form = option_form(option);
        gsize start = out->len;
        text_append_wrapped(out, 28, option->help);
        g_string_overwrite(out, start + (option->letter ? 2 : 6), form);
    }
    g_string_append(out, "\nExamples:\n");
    for (const char *const *example = verb->examples; *example; example++)
        g_string_append_printf(out, "  %s\n", *example);
}

static void append_roff(GString *out, const char *request, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_append_printf(out, "%s\\&%s\n", request, escaped->str);
}

static void man_verb(const Verb *verb, GString *out)
{
    g_autofree char *usage = g_strdup_printf("%s [OPTION]... %s", verb->name, verb->operands);
    append_roff(out, ".SS ", g_strchomp(usage));
    g_autofree char *description = description_of(verb);
    append_roff(out, "", description);
    for (const Option *option = nullptr; (option = next_option(verb, option));) {
        g_autofree char *form = option_form(option);
        append_roff(out, ".TP\n.B ", form);
        append_roff(out, "", option->help);
    }
    g_string_append(out, ".PP\nExamples:\n.RS\n.nf\n");
    for (const char *const *example = verb->examples; *example; example++)
        append_roff(out, "", *example);
    g_string_append(out, ".fi\n.RE\n");
}

void help_man_page(GString *out)
{
    g_string_append_printf(out,
                           ".TH STARTBENCH 1 \"\" \"startbench %s\"\n.SH NAME\nstartbench \\- "
                           "%s\n.SH SYNOPSIS\n.B startbench\n.I VERB\n[OPTION]...\n.SH VERBS\n",
                           STARTBENCH_VERSION, TAGLINE);
    for (const Verb *const *verb = verbs; *verb; verb++)
        man_verb(*verb, out);
    append_roff(out, ".SH EXIT STATUS\n", EXIT_STATUSES + strlen("Exit status: "));
    g_string_append(out, ".SH ENVIRONMENT\n");
    for (gsize i = 0; i < G_N_ELEMENTS(VARIABLES); i++) {
        append_roff(out, ".TP\n.B ", VARIABLES[i][0]);
        append_roff(out, "", VARIABLES[i][1]);
    }
}

static void complete_verb(const Verb *verb, GString *out)
{
    g_autoptr(GString) names = g_string_new(nullptr);
    for (const Option *option = nullptr; (option = next_option(verb, option));) {
        g_string_append_printf(names, " --%s", option->name);
        g_autofree char *choices = option_choices(option);
        if (!choices)
            continue;
        g_string_append_printf(out, "    %s:--%s:*", verb->name, option->name);
        if (option->letter)
            g_string_append_printf(out, " | %s:-%c:*", verb->name, option->letter);
        g_string_append_printf(out, ") words='%s' ;;\n", choices);
    }
    g_string_append_printf(out, "    %s:*:-*) words='%s' ;;\n", verb->name, names->str + 1);
}

void help_completion(GString *out)
{
    g_string_append(out, "_startbench() {\n    local words= option=$3\n"
                         "    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}\n"
                         "    case ${COMP_WORDS[1]}:$option:$2 in\n");
    for (const Verb *const *verb = verbs; *verb; verb++)
        complete_verb(*verb, out);
    g_string_append(out, "    esac\n    ((COMP_CWORD > 1)) || words='--help --version");
    for (const Verb *const *verb = verbs; *verb; verb++)
        g_string_append_printf(out, " %s", (*verb)->name);
    g_string_append(out, "'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
                         "complete -o default -F _startbench startbench\n");
}
