#include "text.h"

#include <math.h>

char *text_of_value(const char *metric, double value)
{
    if (g_str_has_suffix(metric, "_ns"))
        return g_strdup_printf("%.*f ms", value < 1e6 ? 3 : value < 1e8 ? 2 : 1, value / 1e6);
    if (g_str_has_suffix(metric, "_bytes"))
        return g_strdup_printf("%.1f MB", value / 1e6);
    return value < 1e6 ? g_strdup_printf("%.0f", value) : g_strdup_printf("%.2f M", value / 1e6);
}

char *text_of_ratio(double ratio)
{
    if (!isfinite(ratio))
        return g_strdup("from zero");
    return ratio >= 2 ? g_strdup_printf("%.2fx", ratio)
                      : g_strdup_printf("%+.1f%%", (ratio - 1) * 100);
}

char *text_of_interval(Estimate ratio)
{
    gboolean has_low = !isinf(ratio.low) || ratio.low > 0;
    if (!has_low && isinf(ratio.high))
        return g_strdup("too few rounds");
    g_autofree char *high = text_of_ratio(ratio.high);
    if (!has_low)
        return g_strconcat("at most ", high, nullptr);
    g_autofree char *low = text_of_ratio(ratio.low);
    return g_strconcat(low, " to ", high, nullptr);
}

const char *text_of_metric(const char *metric)
{
    if (g_str_equal(metric, METRIC_WALL))
        return "time";
    return g_str_equal(metric, METRIC_PEAK_RSS) ? "peak memory" : metric;
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(nullptr);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\n')
            g_string_append(out, "\\n");
        else if (g_unichar_iscntrl(character))
            g_string_append_printf(out, "\\x%02x", character);
        else
            g_string_append_unichar(out, character);
    }
    return g_string_free(out, FALSE);
}

/* At least `width` characters from each end, so that a long text costs no more than a short one. */
static char *ends_of(const char *text, glong width)
{
    gsize length = strlen(text), kept = 4 * (gsize)(width + 1);
    return length <= 2 * kept ? g_strdup(text)
                              : g_strdup_printf("%.*s%s", (int)kept, text, text + length - kept);
}

char *text_shortened(const char *text, glong width)
{
    g_autofree char *ends = ends_of(text, width), *printable = text_printable(ends);
    glong length = g_utf8_strlen(printable, -1), head = (width - 3) / 3;
    if (length <= width)
        return g_steal_pointer(&printable);
    g_autofree char *start = g_utf8_substring(printable, 0, head);
    return g_strconcat(start, "...",
                       g_utf8_offset_to_pointer(printable, length - (width - 3 - head)), nullptr);
}

static void append_line(GString *out, int indent, const char *line)
{
    g_autofree char *printable = text_printable(line);
    g_auto(GStrv) words = g_strsplit(printable, " ", -1);
    glong column = indent;
    g_string_append_printf(out, "%*s", indent, "");
    for (char **word = words; *word; word++) {
        glong width = g_utf8_strlen(*word, -1);
        if (word > words && column + 1 + width > LINE_WIDTH) {
            g_string_append_printf(out, "\n%*s", indent, "");
            column = indent;
        } else if (word > words) {
            g_string_append_c(out, ' ');
            column++;
        }
        g_string_append(out, *word);
        column += width;
    }
    g_string_append_c(out, '\n');
}

void text_append_wrapped(GString *out, int indent, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        append_line(out, line == lines ? indent : indent + 2, *line);
}

char *text_of_command(const Arm *arm)
{
    g_autofree char *name = text_shortened(arm->name, LONGEST_NAME);
    return g_strdup_printf("'%s'", name);
}
