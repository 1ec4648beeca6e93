#include "shadows.h"

#include "../paths.h"
#include "tree.h"

#include <glob.h>

static void add_site_packages(GPtrArray *roots, const char *environment)
{
    g_autofree char *pattern = g_build_filename(environment, "lib/python*/site-packages", nullptr);
    glob_t found = {};
    glob(pattern, 0, nullptr, &found);
    for (gsize i = 0; i < found.gl_pathc; i++)
        g_ptr_array_add(roots, g_strdup(found.gl_pathv[i]));
    globfree(&found);
}

/* Adds the top of the checkout that holds the folder, if one does, and its folders for sources. */
static void add_checkout(GHashTable *roots, const char *folder)
{
    static const char *const markers[] = {".git", "pyproject.toml", "setup.py"};
    g_autofree char *top = g_strdup(folder);
    for (; *top; *strrchr(top, '/') = '\0') {
        for (gsize i = 0; i < G_N_ELEMENTS(markers); i++) {
            g_autofree char *marker = g_build_filename(top, markers[i], nullptr);
            if (!g_file_test(marker, G_FILE_TEST_EXISTS))
                continue;
            g_hash_table_add(roots, g_build_filename(top, "src", nullptr));
            g_hash_table_add(roots, g_build_filename(top, "lib", nullptr));
            g_hash_table_add(roots, g_steal_pointer(&top));
            return;
        }
    }
}

/* Where the subject's own modules may lie: at the folders that only it searched, and then in their
 * checkouts and in that of its wrapper. Unref it. */
static GPtrArray *own_roots(const Subject *subject, const Subject *rival)
{
    GPtrArray *roots = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) checkouts = string_set_new();
    g_autoptr(GPtrArray) listed = footprint_paths(subject->seen->footprint, USE_LISTED);
    FOR_EACH (const char, folder, listed) {
        if (footprint_has(rival->seen->footprint, folder, USE_LISTED))
            continue;
        if (!strstr(folder, "/lib/py"))
            add_checkout(checkouts, folder);
        g_autofree char *marker = g_build_filename(folder, "__init__.py", nullptr);
        if (g_file_test(marker, G_FILE_TEST_EXISTS))
            continue;
        g_ptr_array_add(roots, g_strdup(folder));
        g_ptr_array_add(roots, g_build_filename(folder, "src", nullptr));
        g_autofree char *parent = g_path_get_dirname(folder);
        if (g_str_equal(path_name(folder), "bin") && path_is_environment(parent))
            add_site_packages(roots, parent);
    }
    g_autoptr(GPtrArray) programs = footprint_paths(subject->seen->footprint, USE_EXECUTED);
    FOR_EACH (const char, path, programs)
        if (!footprint_has(rival->seen->footprint, path, USE_EXECUTED) && file_is_script(path))
            add_checkout(checkouts, path);
    g_autoptr(GPtrArray) tops = string_set_sorted(checkouts);
    FOR_EACH (const char, top, tops)
        g_ptr_array_add(roots, g_strdup(top));
    return roots;
}

/* Where a module like the one that was loaded would lie under that root. Free it. */
static char *place_of(const char *root, const char *module, const char *loaded)
{
    g_autofree char *stem = g_strdelimit(g_strdup(module), ".", '/');
    const char *ending = g_str_equal(path_name(loaded), "__init__.py") ? "/__init__.py" : ".py";
    return g_strconcat(root, "/", stem, ending, nullptr);
}

/* The first copy of the module under the roots, or else the file that was loaded. Free it. */
static char *own_copy(const GPtrArray *roots, const char *module, const char *loaded)
{
    FOR_EACH (const char, root, roots) {
        g_autofree char *copy = place_of(root, module, loaded);
        if (g_file_test(copy, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&copy);
    }
    return g_strdup(loaded);
}

static gboolean files_differ(const char *one, const char *other)
{
    gboolean both_exist =
        g_file_test(one, G_FILE_TEST_IS_REGULAR) && g_file_test(other, G_FILE_TEST_IS_REGULAR);
    return both_exist && !g_str_equal(one, other) && !files_are_equal(one, other);
}

/* Of an editable install. Its name holds the project's version. */
static gboolean is_finder(const char *module)
{
    return *module == '_' && strstr(module, "editable") != nullptr;
}

/* The real file of each module that is not the standard library's, by name. Unref it. */
static GHashTable *loaded_files(const Subject *subject)
{
    GHashTable *sources = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, g_free);
    g_autoptr(GRegex) standard =
        g_regex_new("/lib(64)?/python3[.0-9]*t?/(?!\\w+-packages/)", G_REGEX_RAW, 0, nullptr);
    FOR_EACH (const Arrival, arrival, subject->seen->trace->arrivals)
        if (g_path_is_absolute(arrival->file) &&
            !g_regex_match(standard, arrival->file, 0, nullptr) && !is_finder(arrival->name))
            g_hash_table_insert(sources, (char *)arrival->name, path_resolved(arrival->file));
    return sources;
}

/* Whether the PYTHONPATH that was typed in the command leads to that very file. */
static gboolean was_chosen(const Subject *subject, const char *module, const char *loaded)
{
    const char *typed = g_environ_getenv(subject->launch->recorded, "PYTHONPATH");
    g_auto(GStrv) folders = g_strsplit(typed ? typed : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *root = g_canonicalize_filename(*folder, subject->launch->directory);
        g_autofree char *copy = place_of(root, module, loaded), *real = path_resolved(copy);
        if (g_str_equal(real, loaded))
            return TRUE;
    }
    return FALSE;
}

/* Two rivals, and what loaded_files gives for each. */
typedef struct {
    const Subject *one, *other;
    GHashTable *ours, *theirs;
} Pair;

static gboolean check_copies(const Pair *pair, GError **error)
{
    const Subject *one = pair->one, *other = pair->other;
    GHashTable *ours = pair->ours, *theirs = pair->theirs;
    g_autoptr(GPtrArray) our_roots = own_roots(one, other), their_roots = own_roots(other, one);
    g_autoptr(GPtrArray) modules = string_set_sorted(ours);
    FOR_EACH (const char, module, modules) {
        const char *loaded = g_hash_table_lookup(ours, module);
        if (!g_str_has_suffix(loaded, ".py") ||
            g_strcmp0(loaded, g_hash_table_lookup(theirs, module)) != 0)
            continue;
        if (was_chosen(one, module, loaded) && was_chosen(other, module, loaded))
            continue;
        g_autofree char *our_copy = own_copy(our_roots, module, loaded);
        g_autofree char *their_copy = own_copy(their_roots, module, loaded);
        if (files_differ(our_copy, their_copy))
            return FAIL(error,
                        "both commands load %s, and so the difference between %s and %s would go "
                        "unmeasured. Put PYTHONPATH=FOLDER before each command, with the folder "
                        "that it should load from; with -m, also run from another folder",
                        loaded, our_copy, their_copy);
    }
    return TRUE;
}

static const char *venv_of(const Subject *subject)
{
    return footprint_find_named(subject->seen->footprint, "pyvenv.cfg", USE_READ);
}

static gboolean file_mentions(const char *path, const char *words)
{
    g_autofree char *text = file_text(path);
    return strstr(text, words) != nullptr;
}

/* Whether a .pth file or an editable finder names the folder that the module was loaded from. */
static gboolean is_editable(const Subject *subject, const char *module, const char *file)
{
    g_autofree char *tail = place_of("", module, file);
    if (!g_str_has_suffix(file, tail) || strstr(file, "-packages/"))
        return FALSE;
    g_autofree char *root = g_strndup(file, strlen(file) - strlen(tail));
    g_autoptr(GPtrArray) read = footprint_paths(subject->seen->footprint, USE_READ);
    FOR_EACH (const char, path, read)
        if (g_str_has_suffix(path, ".pth") && file_mentions(path, root))
            return TRUE;
    FOR_EACH (const Arrival, arrival, subject->seen->trace->arrivals)
        if (is_finder(arrival->name) && file_mentions(arrival->file, root))
            return TRUE;
    return FALSE;
}

/* Those that were typed, but for the ones that say where to find code. Free it. */
static GStrv other_variables(const Subject *subject)
{
    GStrv typed = g_environ_unsetenv(g_strdupv(subject->launch->recorded), "PYTHONPYCACHEPREFIX");
    return g_environ_unsetenv(typed, "PYTHONPATH");
}

static const char *typed_path(const Subject *subject)
{
    return g_environ_getenv(subject->launch->recorded, "PYTHONPATH");
}

/* The program and its arguments, without an `env -C FOLDER` before them. */
static const char **own_words(const Subject *subject)
{
    const char **words = (const char **)subject->launch->arguments;
    gboolean changes_folder = g_strv_length((char **)words) > 3 &&
                              g_str_equal(path_name(words[0]), "env") &&
                              g_str_equal(words[1], "-C");
    return changes_folder ? words + 3 : words;
}

static const char *typed_folder(const Subject *subject)
{
    const char **words = (const char **)subject->launch->arguments;
    return own_words(subject) == words ? nullptr : words[2];
}

/* Whether the commands differ only in where they look for code, and so are meant to find other. */
static gboolean differ_in_place_alone(const Subject *one, const Subject *other)
{
    g_auto(GStrv) ours = other_variables(one), theirs = other_variables(other);
    if (!g_strv_equal((const char **)ours, (const char **)theirs) ||
        !g_strv_equal(own_words(one) + 1, own_words(other) + 1) ||
        g_strcmp0(one->seen->trace->version, other->seen->trace->version) != 0)
        return FALSE;
    const char *our_venv = venv_of(one), *their_venv = venv_of(other);
    return (our_venv && their_venv && !g_str_equal(our_venv, their_venv)) ||
           g_strcmp0(typed_path(one), typed_path(other)) != 0 ||
           g_strcmp0(typed_folder(one), typed_folder(other)) != 0;
}

/* An editable install leads both to one checkout: in two venvs the second install has undone the
 * first, and a PYTHONPATH or a folder has had no effect. */
static gboolean check_editable(const Pair *pair, GError **error)
{
    const Subject *one = pair->one, *other = pair->other;
    GHashTable *ours = pair->ours, *theirs = pair->theirs;
    const char *shared = nullptr;
    if (!differ_in_place_alone(one, other))
        return TRUE;
    if (g_hash_table_size(ours) != g_hash_table_size(theirs))
        return TRUE;
    g_autoptr(GPtrArray) modules = string_set_sorted(ours);
    FOR_EACH (const char, module, modules) {
        const char *file = g_hash_table_lookup(ours, module);
        const char *twin = g_hash_table_lookup(theirs, module);
        if (!twin || files_differ(file, twin))
            return TRUE;
        if (!shared && g_str_equal(file, twin) && is_editable(one, module, file) &&
            !(was_chosen(one, module, file) && was_chosen(other, module, file)))
            shared = file;
    }
    return !shared ||
           FAIL(error,
                "both commands load %s from one place, through an editable install, and no other "
                "module differs. "
                "Compare two revisions with --base; or, if that is meant, put PYTHONPATH=FOLDER "
                "before each command, with the folder that it loads from",
                shared);
}

/* Python passes over a mistyped folder in silence, and loads what is installed. */
static gboolean check_typed_path(const Subject *subject, GError **error)
{
    const char *typed = typed_path(subject);
    g_auto(GStrv) folders = g_strsplit(typed ? typed : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_canonicalize_filename(*folder, subject->launch->directory);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return TRUE;
    }
    return !*folders || FAIL(error,
                             "PYTHONPATH=%s leads nowhere, so the command would load whatever "
                             "is installed: correct it, or leave it out",
                             typed);
}

gboolean shadows_check(const GPtrArray *subjects, GError **error)
{
    const Subject *first = subjects->pdata[0];
    FOR_EACH (const Subject, other, subjects) {
        if (!subjects_are_rivals(first, other) || !first->seen->trace || !other->seen->trace)
            continue;
        if (g_strcmp0(typed_path(first), typed_path(other)) != 0 &&
            (!check_typed_path(first, error) || !check_typed_path(other, error)))
            return FALSE;
        g_autoptr(GHashTable) ours = loaded_files(first), theirs = loaded_files(other);
        Pair pair = {.one = first, .other = other, .ours = ours, .theirs = theirs};
        if (!check_copies(&pair, error) || !check_editable(&pair, error))
            return FALSE;
    }
    return TRUE;
}
