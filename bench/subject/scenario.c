#include "scenario.h"

#include "../launcher/files.h"
#include "../paths.h"
#include "tree.h"

static void scenario_free(gpointer data)
{
    Scenario *scenario = data;
    g_free(scenario->name);
    g_free(scenario->description);
    g_ptr_array_unref(scenario->launches);
    g_free(scenario);
}

GPtrArray *scenarios_new()
{
    return g_ptr_array_new_with_free_func(scenario_free);
}

Scenario *scenarios_add(GPtrArray *scenarios, const char *name, const char *description)
{
    Scenario *scenario = g_new(Scenario, 1);
    *scenario = (Scenario){
        .name = g_strdup(name),
        .description = g_strdup(description),
        .launches = g_ptr_array_new_with_free_func((GDestroyNotify)launch_free),
    };
    g_ptr_array_add(scenarios, scenario);
    return scenario;
}

GPtrArray *scenarios_shipped(gboolean only_defaults)
{
    /* In a checkout, scripts is a link to its folder, and the scenarios lie beside that. */
    g_autofree char *folder = own_file("scripts/../scenarios");
    g_autoptr(GDir) listing = g_dir_open(folder, 0, nullptr);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(name, ".py"))
            continue;
        g_autofree char *path = g_build_filename(folder, name, nullptr);
        g_autofree char *text = file_text(path);
        if (!only_defaults || strstr(text, "# startbench: default = yes"))
            g_ptr_array_add(names, g_strndup(name, strlen(name) - strlen(".py")));
    }
    g_ptr_array_sort(names, compare_strings);
    return names;
}
