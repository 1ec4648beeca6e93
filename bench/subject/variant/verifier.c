#include "verifier.h"

#include "../../paths.h"
#include "../cache.h"
#include "../command.h"
#include "../revision/git.h"
#include "../tree.h"
#include "overlay.h"

#include <glib/gstdio.h>

enum {
    TIMEOUT_S = 7200,
    /* A larger file is linked to, and not copied. */
    MOST_COPIED_BYTES = 16 << 20,
};

struct Verifier {
    const char *const *texts;
    GPtrArray *launches;
    const OwnFiles *files;
    char *copy; /* of the checkout, or nullptr */
};

Verifier *verifier_new(const char *const *texts, GError **error)
{
    g_autoptr(GPtrArray) launches = g_ptr_array_new_with_free_func((GDestroyNotify)launch_free);
    for (const char *const *text = texts; text && *text; text++) {
        g_autoptr(Launch) launch = command_parse(*text, error);
        if (!launch || !launch_resolve(launch, error)) {
            g_prefix_error(error, "--verify: ");
            return nullptr;
        }
        launch_set_conditions(launch, &(Conditions){.timeout_s = TIMEOUT_S});
        g_ptr_array_add(launches, g_steal_pointer(&launch));
    }
    Verifier verifier = {.texts = texts, .launches = g_steal_pointer(&launches)};
    return g_memdup2(&verifier, sizeof verifier);
}

void verifier_free(Verifier *verifier)
{
    g_ptr_array_unref(verifier->launches);
    g_free(verifier->copy);
    g_free(verifier);
}

gboolean verifier_has_commands(const Verifier *verifier)
{
    return verifier->launches->len > 0;
}

static gboolean copy_folder(const char *from, const char *to, GError **error);

static gboolean copy_entry(const char *from, const char *to, GError **error)
{
    GStatBuf status;
    const char *name = path_name(from);
    if (g_str_equal(name, ".git") || g_str_equal(name, "__pycache__") || cache_holds(from) ||
        g_lstat(from, &status) != 0)
        return TRUE;
    if (S_ISLNK(status.st_mode))
        return tree_copy(from, to, error);
    if (!S_ISDIR(status.st_mode)) {
        gboolean is_copied = S_ISREG(status.st_mode) && status.st_size <= MOST_COPIED_BYTES;
        return is_copied ? tree_copy(from, to, error) : tree_link(from, to, error);
    }
    if (path_is_environment(from) || g_str_equal(name, "node_modules"))
        return tree_link(from, to, error);
    return copy_folder(from, to, error);
}

static gboolean copy_folder(const char *from, const char *to, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(from, 0, nullptr);
    g_mkdir_with_parents(to, 0777);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *source = g_build_filename(from, name, nullptr);
        g_autofree char *target = g_build_filename(to, name, nullptr);
        if (!copy_entry(source, target, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean copy_checkout(Verifier *verifier, const char *below, GError **error)
{
    const char *top = verifier->files->root;
    g_autofree char *scratch = cache_scratch("verify", error);
    if (!scratch)
        return FALSE;
    verifier->copy = g_build_filename(scratch, path_name(top), nullptr);
    if (!copy_folder(top, verifier->copy, error))
        return FALSE;
    /* A repository without a commit has no state to copy, and a command that needs one says so. */
    git_copy_state(top, verifier->copy, nullptr);
    g_autofree char *folder = g_build_filename(verifier->copy, below, nullptr);
    FOR_EACH (Launch, launch, verifier->launches) {
        launch_set_directory(launch, folder);
        git_forget_hook_variables(launch);
    }
    return TRUE;
}

gboolean verifier_begin(Verifier *verifier, const OwnFiles *files, GError **error)
{
    verifier->files = files;
    g_autofree char *here = path_resolved(".");
    const char *below = files->is_checkout ? path_under(here, files->root) : nullptr;
    if (below && !copy_checkout(verifier, below, error))
        return FALSE;
    g_autoptr(NamedList) unchanged = texts_new();
    if (verifier_run(verifier, unchanged, error))
        return TRUE;
    g_prefix_error(error, verifier->copy ? "in a copy of the checkout, without any change, "
                                         : "without any change, ");
    return FALSE;
}

/* Bytecode from an earlier run must not be taken for that of the new text. */
static gboolean update_copy(const Verifier *verifier, const NamedList *overlay, GError **error)
{
    FOR_EACH (const CodeFile, file, verifier->files->own) {
        const char *changed = texts_get(overlay, file->path);
        const char *wanted = changed ? changed : file->path;
        g_autofree char *target = g_build_filename(verifier->copy, file->relative, nullptr);
        if (files_are_equal(wanted, target))
            continue;
        g_autofree char *text = file_text(wanted), *folder = g_path_get_dirname(target);
        g_autofree char *bytecode = g_build_filename(folder, "__pycache__", nullptr);
        tree_remove(bytecode);
        if (!g_file_set_contents_full(target, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error))
            return FALSE;
    }
    return TRUE;
}

gboolean verifier_run(Verifier *verifier, const NamedList *overlay, GError **error)
{
    if (verifier->copy && !update_copy(verifier, overlay, error))
        return FALSE;
    g_autoptr(Launcher) launcher = launcher_new(STREAMS_QUIET, error);
    if (!launcher)
        return FALSE;
    for (guint i = 0; i < verifier->launches->len; i++) {
        /* An editable install leads from the copy back to the user's files. */
        g_autoptr(Launch) launch = overlay_launch(verifier->launches->pdata[i], overlay);
        if (!launcher_run(launcher, launch, &(LaunchReply){}, error)) {
            g_prefix_error(error, "--verify '%s' ", verifier->texts[i]);
            return FALSE;
        }
    }
    return TRUE;
}
