/* A pyperf suite. Its "run" is one process, so each sample is a run with one value. */
#include "format.h"

#include "../text.h"

/* pyperf strips each text of its metadata, then refuses one that is empty or has a newline. */
static char *metadata_text(const char *text)
{
    g_autofree char *line = text_printable(text ? text : "");
    g_autoptr(GRegex) margins = g_regex_new("^\\s+|\\s+$", 0, 0, nullptr);
    return g_regex_replace_literal(margins, line, -1, 0, "", 0, nullptr);
}

static char *spell(const Arm *arm)
{
    g_autofree char *name = arm_stable_name(arm);
    return metadata_text(name);
}

static void set_text(json_t *metadata, const char *key, const char *text)
{
    g_autofree char *line = metadata_text(text);
    if (*line)
        json_object_set_new(metadata, key, json_string(line));
}

static json_t *runs_of(const Arm *arm)
{
    const Series *wall = arm_series(arm, METRIC_WALL), *memory = arm_series(arm, METRIC_PEAK_RSS);
    json_t *runs = json_array();
    for (guint i = 0; i < wall->values->len; i++) {
        json_int_t bytes = memory && i < memory->values->len ? series_values(memory)[i] : 0;
        json_t *metadata = bytes ? json_pack("{sI}", "command_max_rss", bytes) : nullptr;
        json_array_append_new(runs, json_pack("{s[f] so*}", "values",
                                              (double)series_values(wall)[i] / 1e9, "metadata",
                                              metadata));
    }
    return runs;
}

static gboolean write_pyperf(const Export *export, GString *out, GError **error)
{
    json_t *shared = json_pack("{ss si}", "unit", "second", "loops", 1);
    set_text(shared, "commit_id", export_label(export, "commit"));
    set_text(shared, "commit_branch", export_label(export, "branch"));
    set_text(shared, "cpu_model_name", export->analysis->result->host.cpu);
    json_t *benchmarks = json_array();
    FOR_EACH (const Arm, arm, export->arms) {
        json_t *metadata = json_pack("{ss}", "name", export_name(export, arm));
        set_text(metadata, "python_version", arm->python);
        json_array_append_new(benchmarks,
                              json_pack("{so so}", "metadata", metadata, "runs", runs_of(arm)));
    }
    return export_json(
        json_pack("{ss so so}", "version", "1.0", "metadata", shared, "benchmarks", benchmarks),
        out, error);
}

const Format format_pyperf = {.name = "pyperf", .write = write_pyperf, .spell = spell};
