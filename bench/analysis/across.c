#include "across.h"

char *host_name(const Host *host)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (host->cpu)
        g_strv_builder_add(builder, host->cpu);
    if (host->cpus) {
        const char *noun = host->cpus == 1 ? "CPU" : "CPUs";
        g_autofree char *count = g_strdup_printf("%" G_GINT64_FORMAT " %s", host->cpus, noun);
        g_strv_builder_add(builder, count);
    }
    if (host->machine)
        g_strv_builder_add(builder, host->machine);
    g_auto(GStrv) parts = g_strv_builder_end(builder);
    return parts[0] ? g_strjoinv(", ", parts) : nullptr;
}

gboolean hosts_differ(const char *one, const char *other)
{
    return one && other && !g_str_equal(one, other);
}

Across *across_new(const Analysis *base, const Analysis *analysis)
{
    Across *across = g_new(Across, 1);
    *across = (Across){
        .base = base,
        .analysis = analysis,
        .comparisons = compare_files(base->result, analysis->result, analysis->selection.metric),
    };
    g_autofree char *base_host = host_name(&base->result->host);
    g_autofree char *host = host_name(&analysis->result->host);
    if (!hosts_differ(base_host, host))
        return across;
    across->base_host = g_steal_pointer(&base_host);
    across->host = g_steal_pointer(&host);
    FOR_EACH (Comparison, comparison, across->comparisons)
        comparison->verdict = VERDICT_INCONCLUSIVE;
    return across;
}

void across_free(Across *across)
{
    g_ptr_array_unref(across->comparisons);
    g_free(across->base_host);
    g_free(across->host);
    g_free(across);
}
