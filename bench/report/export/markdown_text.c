#include "markdown_text.h"

#include "../text.h"

/* GitHub finds mentions, references, mathematics, links and emoji in the rendered text, so a
 * backslash does not stop them. A code span does. */
#define LIVE_WORD "[@#$]|://|www\\.|gh-\\d|:[\\w+-]+:"
#define INLINE_MARKS "\\`*_[]<>&|~"
/* These also start a list or a rule, as a line's first word. */
#define OPENING_MARKS INLINE_MARKS "-+.)"

static void append_code(GString *out, const char *line)
{
    gsize longest = 0, run = 0;
    for (const char *at = line; *at; at++) {
        run = *at == '`' ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    const char *margin = longest || *line == ' ' || !*line ? " " : "";
    g_string_append_printf(out, "%s%s%s%s%s", fence, margin, line, margin, fence);
}

void markdown_append_cell(GString *out, const char *text)
{
    g_autofree char *line = text_printable(text);
    g_autoptr(GString) cell = g_string_new(line);
    g_string_replace(cell, "|", "\\|", 0);
    append_code(out, cell->str);
}

static void append_escaped(GString *out, const char *word, const char *marks)
{
    for (; *word; word++) {
        if (strchr(marks, *word))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *word);
    }
}

static void append_prose(GString *out, const char *text)
{
    g_autofree char *line = text_printable(text);
    g_auto(GStrv) words = g_strsplit(g_strstrip(line), " ", -1);
    static GRegex *live; /* compiling it costs more than matching a sentence */
    if (!live)
        live = g_regex_new(LIVE_WORD, G_REGEX_CASELESS, 0, nullptr);
    for (char **word = words; *word; word++) {
        g_string_append_c(out, ' ');
        if (g_regex_match(live, *word, 0, nullptr))
            append_code(out, *word);
        else
            append_escaped(out, *word, word == words ? OPENING_MARKS : INLINE_MARKS);
    }
}

void markdown_append_item(GString *out, const char *text)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    g_auto(GStrv) lines = g_strsplit(trimmed, "\n", -1);
    if (!*lines)
        return;
    g_string_append_c(out, '-');
    append_prose(out, lines[0]);
    g_string_append(out, lines[1] ? "\n\n" : "\n");
    for (char **line = lines + 1; *line; line++) {
        g_autofree char *printable = text_printable(*line);
        g_string_append_printf(out, "      %s\n", printable);
    }
}
