#include "ignored.h"

#include "../../paths.h"
#include "../command.h"
#include "../tree.h"
#include "recipe.h"

#include <sys/stat.h>

enum {
    MAX_VERSION_FILE_BYTES = 4096,
    MAX_LENT_BYTES = 1 << 20,
    MOST_LENT_FILES = 2000,
};

static gboolean exists_in(const Side *side, const char *file)
{
    g_autofree char *path = side_path(side, file);
    return g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
}

/* It calls nothing, loops over nothing and imports only types, so no version of it can be slow. */
static gboolean only_states_version(const Checkout *checkout, const char *file)
{
    if (!is_named_for_version(file) || !g_str_has_suffix(file, ".py"))
        return FALSE;
    g_autofree char *path = g_build_filename(checkout->top, file, nullptr), *text = file_text(path);
    static const char work[] = "(?:#.*|\"\"\"[\\s\\S]*?\"\"\"|'.*?'|\".*?\"|from "
                               "(?:typing|__future__) import)(*SKIP)(*FAIL)"
                               "|[\\w\\])] *\\(|\\*|\\b(?:import|for|while|def|class)\\b";
    return strlen(text) <= MAX_VERSION_FILE_BYTES &&
           !g_regex_match_simple(work, text, G_REGEX_RAW, 0);
}

gboolean ignored_copy_version_files(Sides *sides, GError **error)
{
    FOR_EACH (const char, file, sides->checkout->modules) {
        if (!only_states_version(sides->checkout, file))
            continue;
        g_autofree char *folder = g_path_get_dirname(file);
        FOR_EACH_SIDE (side, sides)
            if (exists_in(side, folder) && !exists_in(side, file) &&
                !checkout_copy_path(sides->checkout, file, side->root, error))
                return FALSE;
    }
    return TRUE;
}

gboolean ignored_lend_modules(Sides *sides, GError **error)
{
    FOR_EACH (const char, file, sides->checkout->modules) {
        /* What a build made on one side alone is part of the change. */
        gboolean is_tracked_in_base = g_hash_table_contains(sides->old.files, file);
        if (exists_in(&sides->new, file) || (exists_in(&sides->old, file) && !is_tracked_in_base))
            continue;
        /* Where the base has its own, the working tree's is the new side's own. */
        if (!is_tracked_in_base)
            g_hash_table_add(sides->borrowed, g_strdup(file));
        FOR_EACH_SIDE (side, sides)
            if (!exists_in(side, file) && !sides_lend(sides, side, file, error))
                return FALSE;
    }
    return TRUE;
}

/* The dot-folder with a CACHEDIR.TAG that is, or holds, the file; or nullptr. Free it. */
static char *cache_folder_of(const Checkout *checkout, const char *file)
{
    g_autofree char *folder = g_strdup(file);
    for (char *end = folder + strlen(folder); end; end = strrchr(folder, '/')) {
        *end = '\0';
        g_autofree char *tag = g_build_filename(checkout->top, folder, "CACHEDIR.TAG", nullptr);
        if (*path_name(folder) == '.' && g_file_test(tag, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&folder);
    }
    return nullptr;
}

/* Between two commits, what only the working tree has is simply not there yet, or any more. */
static gboolean is_tracked_later(const Sides *sides, const char *file)
{
    if (!sides->request->head)
        return FALSE;
    GHashTableIter each;
    g_hash_table_iter_init(&each, sides->checkout->files);
    for (gpointer tracked; g_hash_table_iter_next(&each, &tracked, nullptr);)
        if (path_under(tracked, file))
            return TRUE;
    return FALSE;
}

static gboolean is_withheld(const Sides *sides, const char *file)
{
    g_autofree char *as_folder = g_strconcat(file, "/", nullptr);
    if (sides_have(sides, file) || sides_share(sides, file) || path_is_bytecode(file) ||
        is_tracked_later(sides, file))
        return FALSE;
    return !path_has_folder(as_folder, ".git") && !strstr(as_folder, ".egg-info/");
}

gboolean ignored_could_hide_change(const Sides *sides, const char *file)
{
    g_autofree char *cache = cache_folder_of(sides->checkout, file);
    return !cache && is_withheld(sides, file);
}

/* The paths, relative to the top, that the run missed in its side and the working tree has. */
static GPtrArray *missed_files(const Sides *sides, const Side *side)
{
    GPtrArray *files = g_ptr_array_new();
    const Footprint *footprint = side->last_run->footprint;
    g_autoptr(GPtrArray) missing = footprint_paths(footprint, USE_MISSING);
    FOR_EACH (const char, path, missing) {
        const char *file = path_under(path, side->root);
        /* What the program then makes for itself is its own, and what one side has is a change. */
        if (!file || exists_in(&sides->old, file) || exists_in(&sides->new, file) ||
            footprint_has_within(footprint, path, USE_WRITTEN))
            continue;
        g_autofree char *original = g_build_filename(sides->checkout->top, file, nullptr);
        if (g_file_test(original, G_FILE_TEST_EXISTS) && is_withheld(sides, file))
            g_ptr_array_add(files, (char *)file);
    }
    return files;
}

/* Supplies a dot-file, or the whole of a cache folder that neither side has made for itself. */
static gboolean supply_dot_file(const Sides *sides, const char *file, gboolean *supplied,
                                GError **error)
{
    g_autofree char *original = g_build_filename(sides->checkout->top, file, nullptr);
    g_autofree char *cache = cache_folder_of(sides->checkout, file);
    gboolean is_cached = cache && checkout_own_path(sides->checkout, original) &&
                         !exists_in(&sides->old, cache) && !exists_in(&sides->new, cache);
    if (!is_cached && (*path_name(file) != '.' || !g_file_test(original, G_FILE_TEST_IS_REGULAR)))
        return TRUE;
    FOR_EACH_SIDE (side, sides)
        if (!sides_lend(sides, side, is_cached ? cache : file, error))
            return FALSE;
    *supplied = TRUE;
    return TRUE;
}

static gboolean supply_dot_files(const Sides *sides, const Side *side, gboolean *supplied,
                                 GError **error)
{
    g_autoptr(GPtrArray) files = missed_files(sides, side);
    FOR_EACH (const char, file, files)
        if (!supply_dot_file(sides, file, supplied, error))
            return FALSE;
    return TRUE;
}

static gboolean lend_entry(const Sides *sides, const char *file, GError **error)
{
    g_autofree char *original = g_build_filename(sides->checkout->top, file, nullptr);
    struct stat status;
    if (lstat(original, &status) != 0)
        return TRUE;
    g_hash_table_add(sides->borrowed, g_strdup(file));
    FOR_EACH_SIDE (side, sides) {
        g_autofree char *copy = side_path(side, file);
        gboolean lent = TRUE;
        if (S_ISDIR(status.st_mode))
            mkdir(copy, 0777); /* It is filled if it is listed in its turn. */
        else if (status.st_size > MAX_LENT_BYTES)
            lent = tree_write(copy, "", 0, error); /* To see a large file opened is enough. */
        else
            lent = sides_lend(sides, side, file, error);
        if (!lent)
            return FALSE;
    }
    return TRUE;
}

/* A program that finds its data by a pattern misses nothing by name. */
static gboolean lend_listed(const Sides *sides, const Side *side, const char *folder,
                            gboolean *supplied, GError **error)
{
    g_autofree char *original = g_build_filename(sides->checkout->top, folder, nullptr);
    g_autoptr(GDir) listing = g_dir_open(original, 0, nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *file = g_build_filename(folder, name, nullptr),
                        *copy = side_path(side, file);
        g_autofree char *path = g_build_filename(original, name, nullptr);
        if (exists_in(&sides->old, file) || exists_in(&sides->new, file))
            continue;
        if (!checkout_own_path(sides->checkout, path) || !ignored_could_hide_change(sides, file) ||
            footprint_has(side->last_run->footprint, copy, USE_MISSING | USE_WRITTEN))
            continue;
        if (*name == '.') {
            if (!supply_dot_file(sides, file, supplied, error))
                return FALSE;
            continue;
        }
        if (g_hash_table_size(sides->borrowed) > sides->checkout->modules->len + MOST_LENT_FILES)
            break;
        if (!lend_entry(sides, file, error))
            return FALSE;
        *supplied = TRUE;
    }
    return TRUE;
}

static gboolean supply_listed(const Sides *sides, const Side *side, gboolean *supplied,
                              GError **error)
{
    g_autoptr(GPtrArray) listed = footprint_paths(side->last_run->footprint, USE_LISTED);
    FOR_EACH (const char, path, listed) {
        const char *folder = path_under(path, side->root);
        if (folder && !footprint_has_within(side->build, path, USE_CREATED) &&
            !lend_listed(sides, side, folder, supplied, error))
            return FALSE;
    }
    return TRUE;
}

gboolean ignored_supply(const Sides *sides, const Side *side, gboolean *supplied, GError **error)
{
    return supply_dot_files(sides, side, supplied, error) &&
           supply_listed(sides, side, supplied, error);
}

char *ignored_missed(const Sides *sides, const Side *side)
{
    g_autoptr(GPtrArray) files = missed_files(sides, side);
    return files->len ? name_some(files, 5) : nullptr;
}

static GHashTable *wanted_files(const Sides *sides, const Side *side)
{
    GHashTable *wanted = string_set_new();
    g_autoptr(GPtrArray) missed = missed_files(sides, side);
    FOR_EACH (const char, file, missed) {
        g_autofree char *original = g_build_filename(sides->checkout->top, file, nullptr);
        if (checkout_own_path(sides->checkout, original) && ignored_could_hide_change(sides, file))
            g_hash_table_add(wanted, g_strdup(file));
    }
    g_autoptr(GPtrArray) read = footprint_paths(side->last_run->footprint, USE_READ);
    FOR_EACH (const char, path, read) {
        g_autofree char *source = path_of_source(path);
        const char *in_side = path_under(source, side->root);
        const char *in_tree = checkout_own_path(sides->checkout, source);
        if (footprint_has(side->last_run->footprint, source, USE_WRITTEN))
            continue;
        if (in_side && g_hash_table_contains(sides->borrowed, in_side))
            g_hash_table_add(wanted, g_strdup(in_side));
        else if (in_tree && ignored_could_hide_change(sides, in_tree))
            g_hash_table_add(wanted, g_strdup(in_tree));
    }
    return wanted;
}

static gboolean ran_a_shell(const Footprint *footprint)
{
    g_autoptr(GPtrArray) programs = footprint_paths(footprint, USE_EXECUTED);
    FOR_EACH (const char, path, programs)
        if (g_regex_match_simple("^((ba|da|z|k)?sh|busybox|make)$", path_name(path), G_REGEX_RAW,
                                 0))
            return TRUE;
    return FALSE;
}

static gboolean ran_in_venv_of(const Checkout *checkout, const Footprint *footprint)
{
    g_autoptr(GPtrArray) read = footprint_paths(footprint, USE_READ);
    FOR_EACH (const char, path, read)
        if (g_str_equal(path_name(path), "pyvenv.cfg") && path_under(path, checkout->top))
            return TRUE;
    return FALSE;
}

/* A wrapper that activates the venv if it is there would fall back on another Python in silence. */
static gboolean refuse_missed_venv(const Sides *sides, const Side *side, GError **error)
{
    const Footprint *footprint = side->last_run->footprint;
    if (ran_in_venv_of(sides->checkout, footprint) && !ran_a_shell(footprint))
        return TRUE;
    g_autoptr(GPtrArray) missed = missed_files(sides, side);
    FOR_EACH (const char, file, missed) {
        g_autofree char *original = g_build_filename(sides->checkout->top, file, nullptr);
        if (checkout_own_path(sides->checkout, original) || !ignored_could_hide_change(sides, file))
            continue;
        g_autofree char *recipe = recipe_for_own_venvs(sides);
        return FAIL(error,
                    "the command looks for %s, of a venv that the copies lack, and so would not "
                    "run as it does for you. Name that venv by its absolute path, or give each "
                    "side one:\n%s",
                    file, recipe);
    }
    return TRUE;
}

gboolean ignored_check(const Sides *sides, const Side *side, GError **error)
{
    if (!refuse_missed_venv(sides, side, error))
        return FALSE;
    g_autoptr(GHashTable) wanted = wanted_files(sides, side);
    g_autoptr(GPtrArray) files = string_set_sorted(wanted);
    if (!files->len)
        return TRUE;
    g_autofree char *names = name_some(files, 5);
    g_autofree char *first = g_build_filename(sides->checkout->top, files->pdata[0], nullptr);
    const char *typed = *sides->checkout->here ? first : files->pdata[0];
    g_autofree char *option = command_join((const char *[]){"--share", typed, nullptr});
    return FAIL(error,
                "the command reads %s, which git ignores%s, so %s has no version of its own and "
                "both sides would run the same code. Give --build a command that generates it; or, "
                "if no change can alter it, give both sides yours with %s",
                names, sides->request->build ? " and --build does not make" : "",
                sides->request->revision, option);
}
