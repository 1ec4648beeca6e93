#include "pyproject.h"

#include "../paths.h"
#include "../subject/revision/git.h"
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

static gboolean parse(Pyproject *project, gsize size, json_t *keys, GError **error)
{
    /* Most files have no such table, even misspelt, and need no start of Python. */
    if (strlen(project->text) == size && !strcasestr(project->text, "bench"))
        return TRUE;
    if (!g_utf8_validate_len(project->text, size, nullptr))
        return FAIL(error, "%s is not UTF-8, as TOML must be: save it as that", project->name);
    g_autoptr(json_t) request =
        json_pack("{ss ss sO}", "name", project->name, "text", project->text, "keys", keys);
    g_autoptr(json_t) answer = script_call(script_python(), "config", "read", request, error);
    project->table = json_incref(json_object_get(answer, "table"));
    return answer != nullptr;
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
    return g_file_get_contents(project->name, &project->text, &size, error) &&
           parse(project, size, keys, error);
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

json_t *pyproject_table_in(const Pyproject *project, const char *revision, json_t *keys)
{
    g_autofree char *commit = git_find_commit(project->folder, revision, nullptr);
    if (!commit)
        return nullptr;
    g_autofree char *file = g_strconcat(commit, ":./pyproject.toml", nullptr);
    g_auto(Pyproject) old = {
        .name = g_strdup(project->name),
        .text = git_ask(project->folder, (const char *[]){"show", file, nullptr}, nullptr),
    };
    /* git_ask drops the last newline. */
    g_autofree char *whole = old.text ? g_strconcat(old.text, "\n", nullptr) : nullptr;
    if (g_strcmp0(whole, project->text) == 0)
        return json_incref(project->table);
    if (old.text && !parse(&old, strlen(old.text), keys, nullptr))
        return nullptr;
    return old.table ? g_steal_pointer(&old.table) : json_object();
}

int pyproject_line(const Pyproject *project, const char *key)
{
    g_autoptr(json_t) request = json_pack("{ss ss}", "text", project->text, "key", key);
    g_autoptr(json_t) answer = script_call(script_python(), "config", "locate", request, nullptr);
    return (int)json_integer_value(json_object_get(answer, "line"));
}
