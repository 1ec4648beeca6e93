#include "format.h"

const char *export_name(const Export *export, const Arm *arm)
{
    return g_hash_table_lookup(export->names, arm);
}

char *export_ratio_name(const Export *export, const Comparison *comparison)
{
    return g_strconcat(export_name(export, comparison->arm), " vs ",
                       export_name(export, comparison->base), nullptr);
}

UniqueNames *export_unique_names()
{
    return unique_names_new("#");
}

const char *export_label(const Export *export, const char *key)
{
    return texts_get(export->analysis->result->labels, key);
}

gboolean export_is_whole(const char *metric)
{
    return !g_str_has_prefix(metric, METRIC_PHASE_PREFIX);
}

gboolean export_is_tracked(const Export *export, const char *metric)
{
    /* These come with every sample, and several jump between 0 and 1 on an unchanged program. */
    static const char *const incidental[] = {METRIC_USER,
                                             METRIC_SYSTEM,
                                             METRIC_MINOR_FAULTS,
                                             METRIC_MAJOR_FAULTS,
                                             METRIC_VOLUNTARY_SWITCHES,
                                             METRIC_INVOLUNTARY_SWITCHES,
                                             nullptr};
    return named_list_find(export->analysis->result->gates, metric) ||
           (export_is_whole(metric) && !g_strv_contains(incidental, metric));
}

char *export_slug(const char *metric)
{
    return g_strcanon(g_ascii_strdown(metric, -1), G_CSET_a_2_z G_CSET_DIGITS, '-');
}

gboolean export_json(json_t *root, GString *out, GError **error)
{
    g_autofree char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    json_decref(root);
    if (!text)
        return FAIL(error, "it cannot be written as JSON");
    g_string_append_printf(out, "%s\n", text);
    return TRUE;
}

const Why *export_why(const Export *export)
{
    FOR_EACH (const Analysis, group, export->analysis->groups)
        if (group->why)
            return group->why;
    return export->analysis->why;
}
