#include "output.h"

/* Only an arm that compiles can print these. */
#define COMPILER_WARNING "^.*: (SyntaxWarning|DeprecationWarning: invalid).*\n(  .*\n)?"
/* Times and durations differ between arms while agreeing between quick runs of stock. */
#define CLOCK "\\d+:\\d\\d(:\\d\\d)?([.,]\\d+)?|\\d+(\\.\\d+)? ?(s|ms|sec|seconds)\\b"

enum {
    STDOUT,
    STDERR,
    STREAMS
};

enum {
    QUOTED_BYTES = 200
};

static const char *const stream_names[STREAMS] = {[STDOUT] = "stdout", [STDERR] = "stderr"};

struct Output {
    char *texts[STREAMS];
};

/* Free it. */
static char *without(const char *pattern, const char *text)
{
    GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF;
    g_autoptr(GRegex) regex = g_regex_new(pattern, flags, 0, nullptr);
    char *rest = g_regex_replace_literal(regex, text, -1, 0, "", 0, nullptr);
    return rest ? rest : g_strdup(text);
}

static char *normalized(const GString *stream, const char *bytecode_folder,
                        const NamedList *aliases)
{
    GString *text = g_string_sized_new(stream->len);
    for (gsize i = 0; i < stream->len; i++) {
        if (stream->str[i])
            g_string_append_c(text, stream->str[i]);
        else
            g_string_append(text, "\\0");
    }
    /* Both ways to name a .pyc come to the same. */
    if (bytecode_folder)
        g_string_replace(text, bytecode_folder, "", 0);
    g_string_replace(text, "/__pycache__/", "/", 0);
    for (guint i = 0; i < named_list_length(aliases); i++) {
        const NamedText *alias = aliases->items->pdata[i];
        g_string_replace(text, alias->name, alias->text, 0);
    }
    return g_string_free(text, FALSE);
}

Output *output_new(const Observation *seen, const char *bytecode_folder, const NamedList *aliases)
{
    g_autofree char *errors = normalized(seen->errors, bytecode_folder, aliases);
    Output *output = g_new(Output, 1);
    output->texts[STDOUT] = normalized(seen->output, bytecode_folder, aliases);
    output->texts[STDERR] = without(COMPILER_WARNING, errors);
    return output;
}

void output_free(Output *output)
{
    g_free(output->texts[STDOUT]);
    g_free(output->texts[STDERR]);
    g_free(output);
}

/* Moves `rest` on by a line, which it returns; nullptr after the last. Free it. */
static char *take_line(const char **rest)
{
    const char *start = *rest;
    if (!start)
        return nullptr;
    const char *end = strchrnul(start, '\n');
    *rest = *end ? end + 1 : nullptr;
    return g_strndup(start, end - start);
}

static gboolean are_alike(const char *line, const char *other)
{
    if (g_strcmp0(line, other) == 0)
        return TRUE;
    if (!line || !other)
        return FALSE;
    g_autofree char *timeless = without(CLOCK, line), *other_timeless = without(CLOCK, other);
    return g_str_equal(timeless, other_timeless);
}

static char *quoted(const char *line)
{
    return line ? g_strdup_printf("'%.*s'", QUOTED_BYTES, line) : g_strdup("missing");
}

static gboolean compare_stream(const Output *output, const GPtrArray *expected, int stream,
                               GError **error)
{
    const char *rest = output->texts[stream];
    g_autofree const char **expected_rests = g_new(const char *, expected->len);
    for (guint i = 0; i < expected->len; i++)
        expected_rests[i] = ((const Output *)expected->pdata[i])->texts[stream];
    if (g_str_equal(rest, expected_rests[0]))
        return TRUE;
    for (guint number = 1; rest || expected_rests[0]; number++) {
        g_autofree char *line = take_line(&rest), *wanted = take_line(&expected_rests[0]);
        gboolean varies = FALSE;
        for (guint i = 1; i < expected->len; i++) {
            g_autofree char *other = take_line(&expected_rests[i]);
            if (g_strcmp0(other, wanted) != 0)
                varies = TRUE;
        }
        if (varies || are_alike(line, wanted))
            continue;
        g_autofree char *here = quoted(line), *there = quoted(wanted);
        return FAIL(error, "%s line %u differs\nThat line is %s, and in the unchanged program %s.",
                    stream_names[stream], number, here, there);
    }
    return TRUE;
}

gboolean output_compare(const Output *output, const GPtrArray *expected, GError **error)
{
    return compare_stream(output, expected, STDOUT, error) &&
           compare_stream(output, expected, STDERR, error);
}
