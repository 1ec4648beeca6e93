#include "series.h"

char *without_folders(const char *text)
{
    static GRegex *folders;
    if (!folders)
        folders = g_regex_new("(?<![\\w.~/:-])~?/[^\\s'\":]*/", 0, 0, nullptr);
    char *rest = g_regex_replace_literal(folders, text, -1, 0, "…/", 0, nullptr);
    return rest ? rest : g_strdup(text);
}

GStrv series_keys(const Analysis *analysis)
{
    g_autoptr(UniqueNames) taken = unique_names_new(" #");
    GStrv keys = g_new0(char *, analysis->arms->len + 1);
    FOR_EACH (const ArmFigures, figures, analysis->arms) {
        g_autofree char *name = without_folders(figures->series_name);
        g_autofree char *key = g_strconcat(name, analysis->result->cold ? " (cold)" : "", nullptr);
        keys[figures->index] = unique_names_claim(taken, key);
    }
    return keys;
}
