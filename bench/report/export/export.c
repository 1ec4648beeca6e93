#include "format.h"

extern const Format format_bencher, format_bencher_v1, format_benchstat, format_csv,
    format_github_benchmark, format_hyperfine, format_importtime, format_markdown,
    format_openmetrics, format_pyperf, format_speedscope, format_trace;

static const Format *const formats[] = {
    &format_bencher,          &format_bencher_v1, &format_benchstat,  &format_csv,
    &format_github_benchmark, &format_hyperfine,  &format_importtime, &format_markdown,
    &format_openmetrics,      &format_pyperf,     &format_speedscope, &format_trace,
};

enum {
    /* Bencher takes names of 1024 bytes, and a ratio is named after two arms. */
    MAX_NAME_BYTES = 480,
    DIGEST_LENGTH = 8,
};

static char *format_names(const char *separator)
{
    GString *names = g_string_new(formats[0]->name);
    for (gsize i = 1; i < G_N_ELEMENTS(formats); i++)
        g_string_append_printf(names, "%s%s", separator, formats[i]->name);
    return g_string_free(names, FALSE);
}

char *export_format_names()
{
    return format_names(" ");
}

const Format *export_find_format(const char *name, GError **error)
{
    for (gsize i = 0; name && i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(name, formats[i]->name) == 0)
            return formats[i];
    g_autofree char *known = format_names(", ");
    if (name)
        (void)FAIL(error, "unknown format '%s': --format takes one of %s", name, known);
    else
        (void)FAIL(error, "export needs --format, with one of %s", known);
    return nullptr;
}

gboolean export_is_page(const Format *format)
{
    return format->is_page;
}

/* The digest keeps apart names that differ only in what was cut, from one result to the next. */
static char *fitted(const char *name)
{
    if (strlen(name) <= MAX_NAME_BYTES)
        return g_strdup(*name ? name : "unnamed");
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    const char *end = g_utf8_find_prev_char(name, name + MAX_NAME_BYTES - DIGEST_LENGTH);
    return g_strdup_printf("%.*s~%.*s", (int)(end - name), name, DIGEST_LENGTH, digest);
}

/* Arms that were set aside take a name too, so that a failure renames no other arm. */
static GHashTable *name_arms(const Format *format, const Result *result)
{
    GHashTable *names = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
    g_autoptr(UniqueNames) unique = export_unique_names();
    FOR_EACH (Arm, arm, result->arms) {
        g_autofree char *spelled = format->spell ? format->spell(arm) : arm_stable_name(arm);
        g_autofree char *wanted = fitted(spelled);
        g_hash_table_insert(names, arm, unique_names_claim(unique, wanted));
    }
    return names;
}

gboolean export_result(const Format *format, const Analysis *analysis, GString *out, GError **error)
{
    const Result *result = analysis->result;
    g_autoptr(GPtrArray) arms = g_ptr_array_new();
    FOR_EACH (Arm, arm, result->arms)
        if (arm->status == ARM_OK)
            g_ptr_array_add(arms, arm);
    if (!arms->len && !format->reports_failures)
        return FAIL(error, "no arm was measured, so there is nothing to write as %s", format->name);
    g_autoptr(GHashTable) names = name_arms(format, result);
    Export export = {.analysis = analysis, .arms = arms, .names = names};
    return format->write(&export, out, error);
}
