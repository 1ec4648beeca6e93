#include "imports.h"

#include "../../paths.h"
#include "../tree.h"
#include "recipe.h"

#include <sys/stat.h>

static gboolean is_vendored(const char *file)
{
    return path_has_folder(file, "vendor") || path_has_folder(file, "_vendor") ||
           path_has_folder(file, "third_party");
}

static gboolean has_changed_within(const Sides *sides, const char *folder)
{
    FOR_EACH (const char, file, sides->changed)
        if (path_under(file, folder))
            return TRUE;
    return FALSE;
}

static gboolean has_content_of(const Sides *sides, const char *file, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !status.st_size)
        return FALSE;
    FOR_EACH_SIDE (side, sides) {
        g_autofree char *own_path = side_path(side, file);
        if (files_are_equal(own_path, path))
            return TRUE;
    }
    return FALSE;
}

/* A module of the same name may be a mock, a fixture or a coincidence. */
static gboolean stands_for(const Sides *sides, const char *folder, const char *file,
                           const ModuleFile *module)
{
    g_autofree char *marker = g_build_filename(folder, "__init__.py", nullptr);
    if (*folder && g_hash_table_contains(sides->new.files, marker))
        return FALSE;
    if (checkout_own_path(sides->checkout, module->path))
        return TRUE;
    g_autofree char *as_folder = g_strconcat(folder, "/", nullptr);
    if (is_vendored(as_folder))
        return has_changed_within(sides, folder);
    if (has_content_of(sides, file, module->path))
        return !is_sample_material(as_folder) || sides_differ_in(sides, file);
    if (is_sample_material(as_folder))
        return FALSE;
    /* A project whose name is not spelled out may have been installed from an index. */
    gboolean is_usual_place = !*folder || g_str_equal(path_name(folder), "src");
    if (is_usual_place && !g_hash_table_size(sides->project_names))
        return TRUE;
    return module_owner(module, sides) != OWNER_OTHER;
}

/* The folder in which the side has this module too, or nullptr. Free it. */
static char *twin_folder(const Sides *sides, const Side *side, const ModuleFile *module)
{
    /* A compiled module's twin is the source that mypyc or Cython made it from. */
    const char *name = path_name(module->tail);
    int stem_end = (int)(name - module->tail + strcspn(name, "."));
    g_autofree char *tail = g_strdup_printf("%.*s.py", stem_end, module->tail);
    const char *own = checkout_own_path(sides->checkout, module->path);
    const char *original = own && g_hash_table_contains(side->files, own) ? own : nullptr;
    FOR_EACH (const char, file, sides_named(sides, path_name(tail))) {
        gssize length = (gssize)strlen(file) - (gssize)strlen(tail);
        if (!g_str_has_suffix(file, tail) || (length && file[length - 1] != '/'))
            continue;
        if (!g_hash_table_contains(side->files, file) || (original && !g_str_equal(original, file)))
            continue;
        g_autofree char *folder = g_strndup(file, MAX(length - 1, 0));
        if (stands_for(sides, folder, file, module))
            return g_steal_pointer(&folder);
    }
    return nullptr;
}

static gboolean is_elsewhere(const Side *side, const ModuleFile *module)
{
    return !side_owns(side, module->path) && !path_under(module->spelled, side->root);
}

gboolean imports_redirect(const Sides *sides, Side *side)
{
    gboolean added = FALSE;
    g_autoptr(GPtrArray) modules = run_modules(side->last_run);
    FOR_EACH (const ModuleFile, module, modules) {
        g_autofree char *folder =
            is_elsewhere(side, module) ? twin_folder(sides, side, module) : nullptr;
        if (!folder)
            continue;
        g_autofree char *entry = side_path(side, folder);
        const char *list = g_environ_getenv(side->launch->recorded, "PYTHONPATH");
        g_auto(GStrv) entries = g_strsplit(list ? list : "", ":", -1);
        if (!g_strv_contains((const char **)entries, entry)) {
            launch_prepend(side->launch, "PYTHONPATH", entry);
            added = TRUE;
        }
    }
    return added;
}

gboolean imports_check(const Sides *sides, const Side *side, GError **error)
{
    g_autoptr(GPtrArray) modules = run_modules(side->last_run), strays = g_ptr_array_new();
    FOR_EACH (const ModuleFile, module, modules) {
        if (!is_elsewhere(side, module))
            continue;
        /* One that only the other side has must not be found at all. */
        g_autofree char *in_old = twin_folder(sides, &sides->old, module);
        g_autofree char *in_new = twin_folder(sides, &sides->new, module);
        if (in_old || in_new)
            g_ptr_array_add(strays, (char *)module->tail);
    }
    if (!strays->len)
        return TRUE;
    g_autofree char *names = name_some(strays, 5), *recipe = recipe_for_own_venvs(sides);
    return FAIL(error,
                SAME_CODE
                ": in %s, %s would still come from the working "
                "tree or an installed copy. Use relative paths, drop -I and -E so that PYTHONPATH "
                "can redirect imports, or give each side a venv:\n%s",
                side->label, names, recipe);
}

gboolean imports_have_twin(const Sides *sides, const Side *side, const ModuleFile *module)
{
    g_autofree char *folder = twin_folder(sides, side, module);
    return folder != nullptr;
}
