/* Go's benchmark format, a line for each sample. It has no configuration lines: benchstat would
 * put files whose "commit:" differs into separate tables, and compare nothing. */
#include "format.h"

/* A space ends the name, a slash starts another key, and a final "-8" is read as GOMAXPROCS. */
static void append_key(GString *name, const char *key, const char *value)
{
    g_autofree char *joined = g_strdelimit(g_strdup(value), " ", '_');
    g_autofree char *escaped = g_uri_escape_string(joined, "()+,:", FALSE);
    char *dash = strrchr(escaped, '-');
    if (dash && !dash[1 + strspn(dash + 1, G_CSET_DIGITS)])
        *dash = '_';
    g_string_append_printf(name, "/%s=%s", key, escaped);
}

static char *spell(const Arm *arm)
{
    GString *name = g_string_new("BenchmarkStartup");
    if (arm->python) {
        const char *series = arm->python_series;
        append_key(name, "py", series ? series : arm->python);
        append_key(name, "scenario", arm->scenario);
        append_key(name, "strategy", arm->strategy);
    } else {
        append_key(name, "command", arm->name);
    }
    return g_string_free(name, FALSE);
}

static void append_sample(const Export *export, const Arm *arm, guint round, GString *out)
{
    g_string_append_printf(out, "%s 1 %" G_GINT64_FORMAT " ns/op", export_name(export, arm),
                           series_values(arm_series(arm, METRIC_WALL))[round]);
    FOR_EACH (const Series, series, arm->series) {
        if (g_str_equal(series->metric, METRIC_WALL) || round >= series->values->len ||
            !export_is_tracked(export, series->metric))
            continue;
        g_autofree char *unit = export_slug(series->metric);
        g_string_append_printf(out, " %" G_GINT64_FORMAT " %s/op", series_values(series)[round],
                               unit);
    }
    g_string_append_c(out, '\n');
}

static gboolean write_benchstat(const Export *export, GString *out, GError **error)
{
    FOR_EACH (const Arm, arm, export->arms)
        for (guint round = 0; round < arm_rounds(arm); round++)
            append_sample(export, arm, round, out);
    return TRUE;
}

const Format format_benchstat = {.name = "benchstat", .write = write_benchstat, .spell = spell};
