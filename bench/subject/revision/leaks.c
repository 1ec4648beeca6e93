#include "leaks.h"

#include "../../paths.h"
#include "../tree.h"
#include "distributions.h"
#include "recipe.h"

static gboolean refuse_working_tree(const Sides *sides, const Side *side, const char *path,
                                    GError **error)
{
    const char *own = checkout_own_path(sides->checkout, path);
    gboolean is_tracked =
        own && (sides_have(sides, own) || g_hash_table_contains(sides->checkout->files, own));
    if (!is_tracked || sides_share(sides, own))
        return TRUE;
    return FAIL(error,
                SAME_CODE ": in %s, the command reads %s from the working tree. Have it find its "
                          "files by relative paths",
                side->label, own);
}

/* The locks and records that a tool such as uv keeps, in a build and in the command alike. */
static gboolean is_bookkeeping(const Side *side, const char *path)
{
    const Footprint *footprint = side->last_run->footprint;
    if (g_str_has_suffix(path, ".py") || path_is_library(path) ||
        footprint_has(footprint, path, USE_EXECUTED))
        return FALSE;
    if (g_str_has_suffix(path, ".lock"))
        return TRUE;
    g_autofree char *folder = g_strdup(path);
    for (char *slash; (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        g_autofree char *tag = g_build_filename(folder, "CACHEDIR.TAG", nullptr);
        if (g_file_test(tag, G_FILE_TEST_EXISTS))
            return TRUE;
    }
    return FALSE;
}

static gboolean refuse_shared_build(const Sides *sides, const Side *side, const char *path,
                                    GError **error)
{
    const Side *other = side == &sides->old ? &sides->new : &sides->old;
    gboolean was_built = footprint_has(other->build, path, USE_WRITTEN) ||
                         footprint_has_within(other->build, path, USE_CREATED);
    if (!was_built || path_under(path, side->root) || is_bookkeeping(side, path))
        return TRUE;
    return FAIL(error,
                SAME_CODE ": in %s, the command reads %s, which the other side's --build wrote. "
                          "Have the build write to a relative path",
                side->label, path);
}

/* An installer rewrites the first line of a script. */
static GBytes *without_shebang(const char *path)
{
    g_autoptr(GBytes) content = file_bytes(path);
    gsize size = 0;
    const char *text = content ? g_bytes_get_data(content, &size) : nullptr;
    if (size < 2 || strncmp(text, "#!", 2) != 0)
        return size ? g_steal_pointer(&content) : nullptr;
    const char *end = memchr(text, '\n', size);
    return end ? g_bytes_new_from_bytes(content, end - text, size - (end - text)) : nullptr;
}

static gboolean is_copy_of(const Sides *sides, const char *file, const char *path)
{
    g_autoptr(GBytes) installed = without_shebang(path);
    FOR_EACH_SIDE (side, sides) {
        g_autofree char *own_path = side_path(side, file);
        g_autoptr(GBytes) own = installed ? without_shebang(own_path) : nullptr;
        if (own && g_bytes_equal(own, installed))
            return TRUE;
    }
    return FALSE;
}

/* The project's file that `path` was installed from, or nullptr. */
static const char *original_of(const Sides *sides, const Side *side, const char *path)
{
    gboolean is_run = footprint_has(side->last_run->footprint, path, USE_EXECUTED);
    if (is_run && !file_is_script(path))
        return nullptr;
    FOR_EACH (const char, file, sides_named(sides, path_name(path))) {
        gboolean is_unread_change = sides_differ_in(sides, file) && !sides_read(sides, file);
        g_autofree char *own = side_path(&sides->new, file);
        /* A script of the same name counts even if it was installed from an older commit. */
        if (is_run && is_unread_change && file_is_script(own))
            return file;
        if ((is_run || is_unread_change) && is_copy_of(sides, file, path))
            return file;
    }
    for (guint i = 0; is_run && i < sides->changed->len; i++)
        if (is_copy_of(sides, sides->changed->pdata[i], path))
            return sides->changed->pdata[i];
    return nullptr;
}

static gboolean gained_or_lost_a_file(const Sides *sides, const char *folder)
{
    FOR_EACH (const char, file, sides->changed) {
        g_autofree char *its_folder = g_path_get_dirname(file);
        if (g_str_equal(its_folder, folder) && g_hash_table_contains(sides->old.files, file) !=
                                                   g_hash_table_contains(sides->new.files, file))
            return !sides_read(sides, file);
    }
    return FALSE;
}

/* The same, for a file in a folder such as conf.d, which the command lists and the change adds to.
 */
static const char *original_in_changed_folder(const Sides *sides, const Side *side,
                                              const char *path)
{
    static const char *const parts[] = {"etc", "share", nullptr};
    g_autofree char *installed = g_path_get_dirname(path);
    if (!path_in_environment(path, parts) ||
        !footprint_has(side->last_run->footprint, installed, USE_LISTED))
        return nullptr;
    FOR_EACH (const char, file, sides_named(sides, path_name(path))) {
        g_autofree char *folder = g_path_get_dirname(file);
        if (g_str_equal(path_name(folder), path_name(installed)) &&
            gained_or_lost_a_file(sides, folder) && is_copy_of(sides, file, path))
            return file;
    }
    return nullptr;
}

static gboolean refuse_copy(const Sides *sides, const Side *side, const char *path, GError **error)
{
    if (is_standard_library(path))
        return TRUE;
    const char *file = original_of(sides, side, path);
    if (!file)
        file = original_in_changed_folder(sides, side, path);
    if (!file)
        return TRUE;
    g_autofree char *recipe = recipe_for_own_venvs(sides);
    return FAIL(error,
                SAME_CODE ": %s is an installed copy of %s. Run the project's own, or install it "
                          "in each side:\n%s",
                path, file, recipe);
}

gboolean leaks_check(const Sides *sides, const Side *side, GError **error)
{
    g_autoptr(GPtrArray) read = footprint_paths(side->last_run->footprint, USE_READ);
    FOR_EACH (const char, each, read) {
        g_autofree char *path = path_of_source(each);
        if (!refuse_working_tree(sides, side, path, error) ||
            !refuse_shared_build(sides, side, path, error))
            return FALSE;
        if (!side_owns(side, path) && !refuse_copy(sides, side, path, error))
            return FALSE;
    }
    return TRUE;
}
