#include "pyproject.h"

#include "../paths.h"
#include "../subject/script.h"

#include <sys/stat.h>

enum {
    MAX_FILE_BYTES = 4 << 20
};

void pyproject_clear(Pyproject *project)
{
    g_free(project->folder);
    g_free(project->name);
    g_free(project->text);
    json_decref(project->table);
    *project = (Pyproject){};
}

static gboolean read_table(Pyproject *project, json_t *keys, GError **error)
{
    struct stat status;
    gsize size;
    if (stat(project->name, &status) != 0 || !S_ISREG(status.st_mode))
        return TRUE;
    if (status.st_size > MAX_FILE_BYTES)
        return FAIL(error, "%s is larger than the limit of %d MB", project->name,
                    MAX_FILE_BYTES >> 20);
    if (!g_file_get_contents(project->name, &project->text, &size, error))
        return FALSE;
    /* Most files have no such table, and need no start of Python. UTF-16 could hide it. */
    if (strlen(project->text) == size && !strcasestr(project->text, "startbench"))
        return TRUE;
    if (!g_utf8_validate_len(project->text, size, nullptr))
        return FAIL(error, "%s is not UTF-8, as TOML must be: save it as that", project->name);
    g_autoptr(json_t) request =
        json_pack("{ss ss sO}", "name", project->name, "text", project->text, "keys", keys);
    g_autoptr(json_t) answer = script_call(script_python(), "config", "read", request, error);
    project->table = json_incref(json_object_get(answer, "table"));
    return answer != nullptr;
}

gboolean pyproject_find(Pyproject *project, json_t *keys, GError **error)
{
    g_autofree char *here = g_get_current_dir();
    g_autoptr(GString) way_up = g_string_new(nullptr);
    for (;; g_string_append(way_up, "../")) {
        pyproject_clear(project);
        project->folder = way_up->len ? path_resolved(way_up->str) : g_strdup(here);
        project->name = g_strconcat(way_up->str, "pyproject.toml", nullptr);
        if (!read_table(project, keys, error))
            return FALSE;
        g_autofree char *repository = g_strconcat(way_up->str, ".git", nullptr);
        if (project->table || g_file_test(repository, G_FILE_TEST_EXISTS) ||
            g_str_equal(project->folder, "/"))
            return TRUE;
    }
}

int pyproject_line(const Pyproject *project, const char *key)
{
    g_autoptr(json_t) request = json_pack("{ss ss}", "text", project->text, "key", key);
    g_autoptr(json_t) answer = script_call(script_python(), "config", "locate", request, nullptr);
    return (int)json_integer_value(json_object_get(answer, "line"));
}
