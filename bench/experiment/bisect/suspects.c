#include "suspects.h"

#include "../../analysis/detail.h"

enum {
    MOST_CAUSES = 10
};

static void add_line(GPtrArray *files, const char *where)
{
    const char *colon = where ? strrchr(where, ':') : nullptr;
    if (colon)
        g_ptr_array_add(files, g_strndup(where, colon - where));
}

static void add_module(GPtrArray *files, const char *name)
{
    g_autofree char *stem = g_strdelimit(module_bare_name(name), ".", '/');
    g_ptr_array_add(files, g_strconcat(stem, ".py", nullptr));
    g_ptr_array_add(files, g_strconcat(stem, "/__init__.py", nullptr));
}

GPtrArray *suspect_files(const Result *result)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Why) why = why_new(result);
    for (guint i = 0; why && i < MIN(why->answer.ranked->len, MOST_CAUSES); i++) {
        const Part *part = why->answer.ranked->pdata[i];
        if (part->kind == PART_LINE)
            add_line(files, part->name);
        else if (part->kind == PART_MODULE)
            add_module(files, part->name);
        else if (part->kind == PART_ACTIVITY)
            add_line(files, why_activity(why, part).lines[0]);
        else if (part->kind == PART_IMPORT && part->entry[1])
            add_line(files, part->entry[1]->where);
    }
    return files;
}
