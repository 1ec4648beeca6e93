#include "mirror.h"

#include "../../paths.h"
#include "../cache.h"
#include "../tree.h"

#include <sys/stat.h>
#include <unistd.h>

static const char *const folder_variables[] = {
    "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR",
    "HOME",           "TMPDIR",
};

/* The real path of the folder that the variable stands for, or nullptr. Free it. */
static char *folder_of(const Launch *launch, const char *variable)
{
    const char *value = launch_get(launch, variable);
    if (!value && g_str_equal(variable, "TMPDIR"))
        value = "/tmp";
    return value && g_path_is_absolute(value) ? path_resolved(value) : nullptr;
}

/* Turns a link to a folder into a folder of links. */
static gboolean unfold(const char *original, const char *mirror, GError **error)
{
    if (g_file_test(mirror, G_FILE_TEST_IS_SYMLINK))
        unlink(mirror);
    if (mkdir(mirror, 0700) != 0)
        return TRUE; /* it has been unfolded already */
    g_autoptr(GDir) listing = g_dir_open(original, 0, nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *target = g_build_filename(original, name, nullptr);
        g_autofree char *link = g_build_filename(mirror, name, nullptr);
        if (!tree_link(target, link, error))
            return FALSE;
    }
    return TRUE;
}

typedef struct {
    char *original; /* the user's own folder */
    char *copy;     /* the subject's */
} Mirror;

static void mirror_clear(Mirror *mirror)
{
    g_free(mirror->original);
    g_free(mirror->copy);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mirror, mirror_clear)

/* A mirror has a link to its original beside it, by which a later attempt finds that. */
static gboolean find_mirror(const Launch *launch, const char *variable, Mirror *mirror)
{
    g_autofree char *folder = folder_of(launch, variable);
    if (folder && cache_holds_scratch(folder)) {
        g_autofree char *link = g_canonicalize_filename("../original", folder);
        *mirror = (Mirror){.original = path_resolved(link), .copy = g_steal_pointer(&folder)};
    } else {
        *mirror = (Mirror){.original = g_steal_pointer(&folder)};
    }
    return mirror->original != nullptr;
}

static gboolean make_mirror(Launch *launch, const char *variable, Mirror *mirror, GError **error)
{
    g_autofree char *scratch = cache_scratch("state", error);
    if (!scratch)
        return FALSE;
    g_autofree char *link = g_build_filename(scratch, "original", nullptr);
    mirror->copy = g_build_filename(scratch, "mirror", nullptr);
    launch_set(launch, variable, mirror->copy);
    return tree_link(mirror->original, link, error) &&
           unfold(mirror->original, mirror->copy, error);
}

static gboolean make_private(const Mirror *mirror, const char *file, Mirroring mirroring,
                             GError **error)
{
    for (const char *slash = file; (slash = strchr(slash, '/')); slash++) {
        g_autofree char *folder = g_strndup(file, slash - file);
        g_autofree char *original = g_build_filename(mirror->original, folder, nullptr);
        g_autofree char *copy = g_build_filename(mirror->copy, folder, nullptr);
        if (!unfold(original, copy, error))
            return FALSE;
    }
    g_autofree char *original = g_build_filename(mirror->original, file, nullptr);
    g_autofree char *copy = g_build_filename(mirror->copy, file, nullptr);
    if (!g_file_test(copy, G_FILE_TEST_IS_SYMLINK))
        return TRUE;
    unlink(copy);
    if (mirroring == MIRROR_WITHOUT_FILE || !g_file_test(original, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    g_autofree char *real = path_resolved(original);
    return tree_copy(real, copy, error);
}

/* What lies in the working folder is reached by a relative path, which no variable changes. */
static gboolean is_in_working_folder(const Launch *launch, const char *folder, const char *path)
{
    g_autofree char *here = path_resolved(launch->directory ? launch->directory : ".");
    const char *below = path_under(here, folder);
    return below && *below && path_under(path, here);
}

/* The path relative to the folder, also through a link in it, as ~/.cache often is. Free it. */
static char *place_in(const char *folder, const char *path)
{
    if (path_under(path, folder))
        return g_strdup(path_under(path, folder));
    g_autoptr(GDir) listing = g_dir_open(folder, 0, nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (*name != '.')
            continue;
        g_autofree char *link = g_build_filename(folder, name, nullptr),
                        *real = path_resolved(link);
        if (path_under(path, real))
            return g_build_filename(name, path_under(path, real), nullptr);
    }
    return nullptr;
}

gboolean mirror_file(Launch *launch, const char *path, Mirroring mirroring, gboolean *isolated,
                     GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(folder_variables); i++) {
        g_auto(Mirror) mirror = {};
        if (!find_mirror(launch, folder_variables[i], &mirror))
            continue;
        g_autofree char *file = place_in(mirror.original, path);
        if (!file || is_in_working_folder(launch, mirror.original, path))
            continue;
        if (!mirror.copy && !make_mirror(launch, folder_variables[i], &mirror, error))
            return FALSE;
        if (!make_private(&mirror, file, mirroring, error))
            return FALSE;
        *isolated = TRUE;
    }
    return TRUE;
}

Launch *mirror_clone(const Launch *launch, GError **error)
{
    g_autoptr(Launch) clone = launch_copy(launch);
    for (gsize i = 0; i < G_N_ELEMENTS(folder_variables); i++) {
        g_auto(Mirror) mirror = {};
        if (!find_mirror(launch, folder_variables[i], &mirror) || !mirror.copy)
            continue;
        g_autofree char *both = g_path_get_dirname(mirror.copy),
                        *scratch = cache_scratch("state", error);
        if (!scratch || !tree_copy(both, scratch, error))
            return nullptr;
        g_autofree char *copy = g_build_filename(scratch, path_name(mirror.copy), nullptr);
        launch_set(clone, folder_variables[i], copy);
    }
    return g_steal_pointer(&clone);
}

static gboolean restore_in(const Mirror *mirror, const char *path, GError **error)
{
    g_autofree char *file = place_in(mirror->original, path);
    if (!file || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    g_autofree char *copy = g_build_filename(mirror->copy, file, nullptr);
    /* Through a link, this would be the user's own file. */
    g_autofree char *real = path_resolved(copy);
    return !cache_holds_scratch(real) || tree_copy(path, copy, error);
}

gboolean mirror_restore(const Launch *launch, const GPtrArray *paths, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(folder_variables); i++) {
        g_auto(Mirror) mirror = {};
        if (!find_mirror(launch, folder_variables[i], &mirror) || !mirror.copy)
            continue;
        FOR_EACH (const char, path, paths)
            if (!restore_in(&mirror, path, error))
                return FALSE;
    }
    return TRUE;
}
