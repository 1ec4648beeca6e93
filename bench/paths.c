#include "paths.h"

#include <stdlib.h>
#include <string.h>

const char *path_under(const char *path, const char *folder)
{
    gsize length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    if (strncmp(path, folder, length) != 0)
        return nullptr;
    if (path[length] == '/')
        return path + length + 1;
    return path[length] ? nullptr : "";
}

gboolean path_under_any(const char *path, const GPtrArray *folders)
{
    for (guint i = 0; i < folders->len; i++)
        if (path_under(path, folders->pdata[i]))
            return TRUE;
    return FALSE;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

gboolean path_has_folder(const char *path, const char *name)
{
    for (const char *at = path; (at = strstr(at, name)); at++)
        if ((at == path || at[-1] == '/') && at[strlen(name)] == '/')
            return TRUE;
    return FALSE;
}

char *path_resolved(const char *path)
{
    char *real = realpath(path, nullptr);
    if (real)
        return real;
    if (g_path_is_absolute(path))
        return path_of_entry(path);
    g_autofree char *here = g_get_current_dir(), *whole = g_build_filename(here, path, nullptr);
    return path_of_entry(whole);
}

char *path_of_entry(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *folder = g_strndup(path, g_strrstr(path, name) - path);
    g_autofree char *real = path_resolved(*folder ? folder : "/");
    return g_canonicalize_filename(name, real);
}

gboolean path_passes_link(const char *path)
{
    g_autofree char *entry = path_of_entry(path);
    return !g_str_equal(entry, path);
}

gboolean path_is_environment(const char *folder)
{
    g_autofree char *venv = g_build_filename(folder, "pyvenv.cfg", nullptr);
    g_autofree char *conda = g_build_filename(folder, "conda-meta", nullptr);
    return g_file_test(venv, G_FILE_TEST_EXISTS) || g_file_test(conda, G_FILE_TEST_EXISTS);
}

gboolean path_in_environment(const char *path, const char *const *parts)
{
    g_autofree char *folder = g_strdup(path);
    for (char *slash; (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        if (g_strv_contains(parts, slash + 1) && path_is_environment(folder))
            return TRUE;
    }
    return FALSE;
}

gboolean path_is_bytecode(const char *path)
{
    const char *name = path_name(path);
    if (!g_str_has_suffix(name, ".pyc") && !strstr(name, ".pyc."))
        return g_str_equal(name, "__pycache__");
    return strstr(name, ".cpython-") || path_has_folder(path, "__pycache__");
}

gsize path_site_length(const char *path)
{
    const char *site = g_strrstr(path, "/site-packages/");
    if (!site)
        site = g_strrstr(path, "/dist-packages/");
    return site ? site - path + strlen("/site-packages") : 0;
}

gboolean is_standard_library(const char *path)
{
    if (path_site_length(path))
        return FALSE;
    g_autofree char *folder = g_strdup(path);
    for (char *slash; (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        const char *name = path_name(folder);
        if (!g_str_has_prefix(name, "python") && !g_str_equal(name, "Lib"))
            continue;
        g_autofree char *landmark = g_build_filename(folder, "os.py", nullptr);
        if (g_file_test(landmark, G_FILE_TEST_EXISTS))
            return TRUE;
    }
    return FALSE;
}

gboolean path_is_library(const char *path)
{
    const char *suffix = g_strrstr(path_name(path), ".so");
    if (!suffix)
        return FALSE;
    const char *version = suffix + strlen(".so");
    return !version[strspn(version, ".0123456789")];
}

char *path_of_source(const char *path)
{
    static const char folder[] = "__pycache__/";
    const char *name = path_name(path);
    int parent_length = (int)(name - path) - (int)strlen(folder);
    if (parent_length < 0 || !g_str_has_prefix(path + parent_length, folder) ||
        !g_str_has_suffix(name, ".pyc"))
        return g_strdup(path);
    return g_strdup_printf("%.*s%.*s.py", parent_length, path, (int)strcspn(name, "."), name);
}

int compare_strings(gconstpointer left, gconstpointer right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

GHashTable *string_set_new()
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
}

GPtrArray *string_set_sorted(GHashTable *set)
{
    GPtrArray *members = g_ptr_array_sized_new(g_hash_table_size(set));
    GHashTableIter each;
    g_hash_table_iter_init(&each, set);
    for (gpointer member; g_hash_table_iter_next(&each, &member, nullptr);)
        g_ptr_array_add(members, member);
    g_ptr_array_sort(members, compare_strings);
    return members;
}

char *name_some(const GPtrArray *names, guint most)
{
    GString *text = g_string_new(nullptr);
    for (guint i = 0; i < MIN(names->len, most); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    if (names->len > most)
        g_string_append_printf(text, " and %u more", names->len - most);
    return g_string_free(text, FALSE);
}
