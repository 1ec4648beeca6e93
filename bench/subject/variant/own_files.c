#include "own_files.h"

#include "../../paths.h"
#include "../origins.h"
#include "../revision/git.h"

static void code_file_free(gpointer data)
{
    CodeFile *file = data;
    g_free(file->path);
    g_free(file->module);
    g_free(file->shown);
    g_free(file->relative);
    g_free(file);
}

/* An overlay and a patch both list their files by lines of text. */
static gboolean is_usable(const char *path)
{
    return g_utf8_validate(path, -1, nullptr) && !strpbrk(path, "\n\t\"\\") &&
           g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static void add_file(GPtrArray *files, GHashTable *seen, CodeFile file)
{
    file.path = g_canonicalize_filename(file.path, nullptr);
    if (!is_usable(file.path) || !g_hash_table_add(seen, g_strdup(file.path))) {
        g_free(file.path);
        return;
    }
    file.module = g_strdup(file.module);
    file.shown = g_strdup(file.shown);
    g_ptr_array_add(files, g_memdup2(&file, sizeof file));
}

static void add_modules(OwnFiles *files, GHashTable *seen, Subject *subject)
{
    FOR_EACH (const Arrival, arrival, subject->seen->trace->arrivals) {
        const Origin *origin = places_module(origins_of(subject), arrival->name);
        if (!origin || !arrival->plain_loader || !g_str_has_suffix(arrival->file, ".py") ||
            g_strcmp0(origin->distribution, STANDARD_LIBRARY) == 0)
            continue;
        CodeFile file = {
            .path = (char *)arrival->file,
            .module = (char *)arrival->name,
            .shown = (char *)origin->name,
            .has_bytecode = g_str_equal(arrival->how, "pyc"),
        };
        add_file(origin->is_own && !arrival->pth ? files->own : files->dependencies, seen, file);
    }
}

/* What an installer wrote into bin would be overwritten by the next installation. */
static void add_scripts(OwnFiles *files, GHashTable *seen, Subject *subject)
{
    FOR_EACH (const char, program, subject->seen->trace->programs) {
        g_autofree char *real = path_resolved(program);
        if (path_in_environment(real, (const char *[]){"bin", nullptr}) ||
            !g_file_test(program, G_FILE_TEST_IS_REGULAR))
            continue;
        const Origin *origin = places_file(origins_of(subject), program);
        CodeFile file = {
            .path = (char *)program, .module = MAIN_MODULE, .shown = (char *)origin->name};
        if (origin->is_own)
            add_file(files->own, seen, file);
    }
}

/* The folder on sys.path that the file was found in. Free it. */
static char *import_root(const CodeFile *file)
{
    gsize tail = g_str_equal(file->module, MAIN_MODULE) ? strlen(path_name(file->path))
                                                        : strlen(file->shown);
    g_autofree char *folder =
        g_strndup(file->path, strlen(file->path) - MIN(tail, strlen(file->path) - 1));
    return path_resolved(folder);
}

static char *commonest_root(const GPtrArray *own)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    char *best = nullptr;
    guint most = 0;
    FOR_EACH (const CodeFile, file, own) {
        char *root = import_root(file);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, root)) + 1;
        if (count > most) {
            most = count;
            g_free(best);
            best = g_strdup(root);
        }
        g_hash_table_insert(counts, root, GUINT_TO_POINTER(count));
    }
    return best;
}

/* Sets `relative` for those inside the root and, with `listed`, in that set. Returns their count.
 */
static guint relate(const GPtrArray *own, const char *root, GHashTable *listed)
{
    guint count = 0;
    FOR_EACH (CodeFile, file, own) {
        g_autofree char *real = path_resolved(file->path);
        const char *relative = path_under(real, root);
        if (relative && is_usable(real) && (!listed || g_hash_table_contains(listed, relative))) {
            file->relative = g_strdup(relative);
            count++;
        }
    }
    return count;
}

static gboolean relate_to_checkout(OwnFiles *files, const char *folder)
{
    g_autofree char *top =
        git_ask(folder, (const char *[]){"rev-parse", "--show-toplevel", nullptr}, nullptr);
    const char *listing[] = {"ls-files",           "-z",   "--cached", "--others",
                             "--exclude-standard", nullptr};
    g_autoptr(GPtrArray) names = top ? git_list(top, listing, nullptr) : nullptr;
    if (!names)
        return FALSE;
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (char, name, names)
        g_hash_table_add(listed, name);
    if (!relate(files->own, top, listed))
        return FALSE;
    files->root = g_steal_pointer(&top);
    files->is_checkout = TRUE;
    return TRUE;
}

static void choose_root(OwnFiles *files)
{
    g_autofree char *folder = commonest_root(files->own), *here = path_resolved(".");
    g_autofree char *inside = g_strconcat(folder, "/", nullptr);
    gboolean is_installed = path_site_length(inside) > 0;
    if (!is_installed && relate_to_checkout(files, folder))
        return;
    files->root = g_strdup(!is_installed && path_under(folder, here) ? here : folder);
    relate(files->own, files->root, nullptr);
}

OwnFiles own_files_find(const GPtrArray *subjects)
{
    OwnFiles files = {
        .own = g_ptr_array_new_with_free_func(code_file_free),
        .dependencies = g_ptr_array_new_with_free_func(code_file_free),
    };
    g_autoptr(GHashTable) seen = string_set_new();
    FOR_EACH (Subject, subject, subjects) {
        add_scripts(&files, seen, subject);
        add_modules(&files, seen, subject);
    }
    if (files.own->len)
        choose_root(&files);
    for (guint i = files.own->len; i-- > 0;)
        if (!((const CodeFile *)files.own->pdata[i])->relative)
            g_ptr_array_add(files.dependencies, g_ptr_array_steal_index(files.own, i));
    return files;
}

void own_files_clear(OwnFiles *files)
{
    g_clear_pointer(&files->own, g_ptr_array_unref);
    g_clear_pointer(&files->dependencies, g_ptr_array_unref);
    g_clear_pointer(&files->root, g_free);
}
