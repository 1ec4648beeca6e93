#include "cli.h"

#include "../report/export/export.h"
#include "../subject/driver/strategy.h"

/* FILENAME is GLib's name for bytes that are not converted from the locale's character set. */
#define FLAG(field) G_OPTION_ARG_NONE, offsetof(Options, field), nullptr
#define ONE(field, value) G_OPTION_ARG_FILENAME, offsetof(Options, field), value
#define MANY(field, value) G_OPTION_ARG_FILENAME_ARRAY, offsetof(Options, field), value

const Option option_table[] = {
    {RUN | DOCTOR, "python", 'p', MANY(pythons, "PYTHON"),
     "A path, a venv, or a version such as 3.13, 3.14t or conda:3.13; may be repeated"},
    {RUN, "strategy", 's', MANY(strategies, "STRATEGY"),
     "A way of loading modules; repeat it for several (default: the five main ones)",
     .list_choices = strategy_names},
    {RUN, "linkage", 0, ONE(linkage, "KIND"),
     "Link drivers to libpython (shared) or load them into the real executable (preload)",
     "shared preload"},
    {RUN, "cold", 0, FLAG(cold), "Evict an arm's files from the page cache before each sample"},
    {CHECK, "max", 0, ONE(max, "PERCENT"),
     "The slowdown that is allowed (default: 2%), or none; a negative one demands a speed-up",
     "none"},
    {BISECT, "max", 0, ONE(max, "PERCENT"),
     "What the ends may differ by, and the smallest step to look for (default: 2%)", ""},
    {BISECT, "build", 0, ONE(build, "COMMAND"), "First run this in the copy of each commit", ""},
    {BISECT, "share", 0, MANY(shared, "PATH"),
     "Give every commit the working tree's copy of this file or folder"},
    {CHECK, "gate", 0, MANY(gates, "METRIC[=MAX]"),
     "Also gate on this metric or event, by default at the limit of --max",
     "peak_rss_bytes minor_faults instructions simulated_instructions"},
    {CHECK, "forbid", 0, MANY(forbid, "MODULE"),
     "Fail if the new side loads this module or a submodule; may be repeated", ""},
    {COMMANDS, "base", 0, ONE(base, "REVISION"),
     "Run one COMMAND in a git revision and in the working tree", ""},
    {COMMANDS, "build", 0, ONE(build, "COMMAND"), "With --base, first run this on each side", ""},
    {COMMANDS, "share", 0, MANY(shared, "PATH"),
     "With --base, give both sides the working tree's copy of this file or folder"},
    {COMMANDS, "name", 'n', MANY(names, "NAME"), "Name the commands, in order", ""},
    {ADVISE, "patch", 0, ONE(patch, "FILE"), "Write the recommended changes here, as a diff"},
    {ADVISE, "verify", 0, MANY(verify, "COMMAND"),
     "Drop any change with which this fails, such as the test suite; may be repeated", ""},
    {MEASURING, "output", 'o', ONE(output, "FILE"), "Save the result here, replacing any file"},
    {MEASURING, "rounds", 0, ONE(rounds, "N"), "Take exactly N rounds", ""},
    {MEASURING, "budget", 0, ONE(budget, "SECONDS"), "Sample for at most this long", ""},
    {MEASURING, "timeout", 0, ONE(timeout, "SECONDS"),
     "Fail an arm whose sample takes longer (default: 60)", ""},
    {MEASURING, "expect-exit", 0, ONE(expect_exit, "N"),
     "The exit status that counts as success (default: 0)", ""},
    {MEASURING, "input", 0, ONE(input, "FILE"), "Give each start this file as stdin"},
    {MEASURING, "tty", 0, FLAG(tty), "Give each start a terminal as stdout and stderr"},
    {MEASURING, "event", 'e', MANY(events, "EVENT"), "Also count this libpfm4 event",
     "page-faults task-clock L1-dcache-load-misses dTLB-load-misses"},
    {MEASURING, "cpu", 0, ONE(cpu, "N|none"), "Pin to this CPU, or do not pin", "none"},
    {MEASURING, "seed", 0, ONE(seed, "N"), "Seed the order of the rounds", ""},
    {MEASURING, "label", 0, MANY(labels, "KEY=VALUE"),
     "Store a label in the result; commit and branch are set from git", ""},
    {RUN | SHOW, "by", 0, ONE(by, "AXIS"), "Compare only by python or only by strategy",
     "python strategy"},
    {SHOW, "metric", 0, ONE(metric, "METRIC"), "Compare this metric in place of wall_ns",
     "wall_ns user_ns system_ns peak_rss_bytes minor_faults instructions"},
    {SHOW, "contrast", 0, MANY(contrasts, "EXPRESSION"),
     "With --json, also estimate this within rounds, such as '@3 - @2' for two arms", ""},
    {SHOW, "confidence", 0, ONE(confidence, "PERCENT"),
     "The coverage of each contrast's interval (default: 95%)", ""},
    {RUN | SHOW, "phases", 0, FLAG(phases), "Also print each driver's phases"},
    {WHY, "functions", 0, FLAG(functions),
     "Also break the time down by C function (the default for a start under 25 ms)"},
    {WHY, "no-functions", 0, FLAG(no_functions), "Leave out the breakdown by C function"},
    {WHY | SHOW, "all", 0, FLAG(all), "Print every part of a breakdown, however small"},
    {MEASURING | SHOW | DOCTOR, "json", 0, FLAG(json), "Print JSON in place of tables"},
    {EXPORT, "format", 0, ONE(format, "FORMAT"), "The format to write",
     .list_choices = export_format_names},
    {DASHBOARD, "output", 'o', ONE(output, "DIR"), "Write the site into this folder"},
    {DASHBOARD, "title", 0, ONE(title, "TEXT"), "The page's heading", ""},
    {CACHE, "clear", 0, FLAG(clear), "Remove all of it, fetched interpreters too"},
    {ALL_VERBS, "help", 'h', FLAG(help), "Print this help"},
    {0},
};

const Option *option_find(const Verb *verb, const char *name)
{
    const Option *row = option_table;
    while (!(row->verbs & verb->bit) || !g_str_equal(row->name, name))
        row++;
    return row;
}

char *option_choices(const Option *option)
{
    return option->list_choices ? option->list_choices() : g_strdup(option->choices);
}

static gboolean check_operands(const Verb *verb, const Options *options, GError **error)
{
    int count = (int)g_strv_length(options->operands);
    if (options->help || (count >= verb->min_operands && count <= verb->max_operands))
        return TRUE;
    return FAIL(error, "%s takes %s, not %d argument%s: see 'startbench %s --help'", verb->name,
                *verb->operands ? verb->operands : "options only", count, count == 1 ? "" : "s",
                verb->name);
}

static GOptionContext *parser_for(const Verb *verb, Options *options)
{
    GOptionContext *parser = g_option_context_new(nullptr);
    g_option_context_set_help_enabled(parser, FALSE);
    for (const Option *row = option_table; row->name; row++) {
        GOptionEntry entries[2] = {
            {row->name, row->letter, 0, row->kind, (char *)options + row->offset}};
        if (row->verbs & verb->bit)
            g_option_context_add_main_entries(parser, entries, nullptr);
    }
    GOptionEntry rest[2] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->operands}};
    g_option_context_add_main_entries(parser, rest, nullptr);
    return parser;
}

gboolean options_parse(const Verb *verb, char **arguments, Options *options, GError **error)
{
    int count = 0;
    while (arguments[count] && !(verb->bit == RUN && g_str_equal(arguments[count], "--")))
        count++;
    options->program = arguments[count] ? arguments + count + 1 : nullptr;
    g_autoptr(GOptionContext) parser = parser_for(verb, options);
    g_autoptr(GError) problem = nullptr;
    if (!g_option_context_parse(parser, &count, &arguments, &problem))
        return FAIL(error, "%s: see 'startbench %s --help'", problem->message, verb->name);
    if (!options->operands)
        options->operands = g_new0(char *, 1);
    return check_operands(verb, options, error);
}

static void retype(const Option *row, const Options *options, GStrvBuilder *words)
{
    g_autofree char *name = g_strconcat("--", row->name, nullptr);
    const void *field = (const char *)options + row->offset;
    if (row->kind == G_OPTION_ARG_NONE) {
        if (*(const gboolean *)field)
            g_strv_builder_add(words, name);
    } else if (row->kind == G_OPTION_ARG_FILENAME) {
        if (*(char *const *)field)
            g_strv_builder_add_many(words, name, *(char *const *)field, nullptr);
    } else {
        for (char **value = *(const GStrv *)field; value && *value; value++)
            g_strv_builder_add_many(words, name, *value, nullptr);
    }
}

GStrv options_retyped(const Verb *verb, const Options *options, const char *left_out)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "startbench", verb->name, nullptr);
    for (const Option *row = option_table; row->name; row++)
        if ((row->verbs & verb->bit) && !g_str_equal(row->name, left_out))
            retype(row, options, words);
    return g_strv_builder_end(words);
}

gboolean option_seconds(const char *name, const char *text, double *value, GError **error)
{
    if (!text)
        return TRUE;
    char *end;
    *value = g_ascii_strtod(text, &end);
    if ((*end && !g_str_equal(end, "s")) || !(*value > 0 && *value <= 1e7))
        return FAIL(error, "--%s takes a positive number of seconds, such as 2.5, not '%s'", name,
                    text);
    return TRUE;
}

gboolean option_integer(const char *name, const char *text, guint64 least, guint64 most,
                        guint64 *value, GError **error)
{
    return !text || g_ascii_string_to_unsigned(text, 10, least, most, value, nullptr) ||
           FAIL(error,
                "--%s takes a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT
                ", not '%s'",
                name, least, most, text);
}

gboolean option_choice(const char *name, char *text, GError **error)
{
    const Option *row = option_table;
    while (!g_str_equal(row->name, name))
        row++;
    for (char *at = text; at && *at; at++)
        *at = g_ascii_tolower(*at);
    g_autofree char *words = option_choices(row);
    g_auto(GStrv) choices = g_strsplit(words, " ", -1);
    g_autofree char *listed = g_strjoinv(" or ", choices);
    return !text || g_strv_contains((const char **)choices, text) ||
           FAIL(error, "--%s takes %s, not '%s'", name, listed, text);
}
