#include "built.h"

#include "../../measure/instruments/build_steps.h"
#include "../../paths.h"
#include "../cache.h"
#include "../tree.h"
#include "git.h"
#include "manifests.h"

/* When it was built; the stamps of the files inside, and of those outside that it read; what it did
 * to each path, and how often it read it; the side's files; its absent submodules; and the inputs
 * and outputs of each step. Paths need not be UTF-8. */
#define RECORD_TYPE "(xa(ayay)a(ayay)a(ayuu)aayaaya(aayaay))"

enum {
    /* An index is unlikely to get a new release between two builds that are so close. */
    SAME_TIME_S = 3600
};

/* These differ from one terminal or CI job to the next, and steer no build. */
static gboolean is_incidental(const char *variable)
{
    return g_regex_match_simple(
        "^(_|OLDPWD|PWD|SHLVL|COLUMNS|LINES|DISPLAY|WINDOWID|INVOCATION_ID|JOURNAL_STREAM|"
        "(TERM|TMUX|SSH_|XDG_SESSION|DBUS_|KITTY_|KONSOLE_|GNOME_|WEZTERM_|ALACRITTY_|VSCODE_|"
        "GITHUB_|RUNNER_|STARTBENCH_)\\w*)=",
        variable, G_REGEX_RAW, 0);
}

char *built_request(const Sides *sides)
{
    const Checkout *checkout = sides->checkout;
    GString *inputs = g_string_new(nullptr);
    g_string_append_printf(inputs, "%s\n%s\n%s\n%s\n", STARTBENCH_VERSION RECORD_TYPE,
                           checkout->top, checkout->here, sides->request->build);
    g_auto(GStrv) variables = g_get_environ();
    qsort(variables, g_strv_length(variables), sizeof *variables, compare_strings);
    for (char **variable = variables; *variable; variable++)
        if (!is_incidental(*variable))
            g_string_append_printf(inputs, "%s\n", *variable);
    return g_string_free(inputs, FALSE);
}

static void describe_file(const Checkout *checkout, const char *file, GString *inputs)
{
    g_autofree char *path = g_build_filename(checkout->top, file, nullptr);
    g_autofree char *target = g_file_read_link(path, nullptr);
    g_autoptr(GBytes) content = target ? nullptr : file_bytes(path);
    g_autofree char *digest =
        content ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content) : nullptr;
    g_string_append_printf(inputs, "%s %s %s %d\n", file, digest ? digest : "",
                           target ? target : "", g_file_test(path, G_FILE_TEST_IS_EXECUTABLE));
}

/* What both sides get from the working tree before they are built. */
static void describe_extras(const Sides *sides, GString *inputs)
{
    FOR_EACH (const char, file, sides->checkout->modules)
        if (is_named_for_version(file))
            describe_file(sides->checkout, file, inputs);
    FOR_EACH (const char, shared, sides->shared) {
        g_autofree char *path = g_build_filename(sides->checkout->top, shared, nullptr);
        g_autoptr(GHashTable) stamps = tree_stamps(path);
        g_autoptr(GPtrArray) files = string_set_sorted(stamps);
        FOR_EACH (const char, file, files)
            g_string_append_printf(inputs, "%s/%s %s\n", shared, file,
                                   (char *)g_hash_table_lookup(stamps, file));
    }
}

/* With the nearest tag, which a build may take its version from. */
static void describe_commit(const Checkout *checkout, const char *commit, GString *inputs)
{
    g_autofree char *tag =
        git_ask(checkout->top, (const char *[]){"describe", "--tags", commit, nullptr}, nullptr);
    g_string_append_printf(inputs, "%s %s\n", commit, tag ? tag : "");
}

/* The commit already names those that are as it has them. Unref it. */
static GPtrArray *clean_submodules(const Checkout *checkout)
{
    GPtrArray *clean = g_ptr_array_new();
    FOR_EACH (char, folder, checkout->nested) {
        const char *question[] = {
            "status", "--porcelain", "--ignore-submodules=none", "--untracked-files=normal", "--",
            folder,   nullptr};
        g_autofree char *changes = git_ask(checkout->top, question, nullptr);
        g_autofree char *entry =
            git_ask(checkout->top, (const char *[]){"ls-files", "--", folder, nullptr}, nullptr);
        if (changes && !*changes && entry && *entry)
            g_ptr_array_add(clean, folder);
    }
    return clean;
}

/* A clean working tree is named as its commit is, and so serves as a later run's base. */
static gboolean describe_working_tree(const Checkout *checkout, GString *inputs, GError **error)
{
    g_autofree char *head = git_find_commit(checkout->top, "HEAD", error);
    g_autoptr(GHashTable) edited = head ? checkout_possibly_edited(checkout, head, error) : nullptr;
    if (!edited)
        return FALSE;
    describe_commit(checkout, head, inputs);
    g_autoptr(GPtrArray) files = string_set_sorted(edited), clean = clean_submodules(checkout);
    FOR_EACH (const char, file, files)
        if (!path_under_any(file, clean))
            describe_file(checkout, file, inputs);
    return TRUE;
}

char *built_inputs(const Sides *sides, const Side *side, const char *base_commit, GError **error)
{
    g_autofree char *request = built_request(sides);
    g_autoptr(GString) inputs = g_string_new(request);
    describe_extras(sides, inputs);
    if (side == &sides->old)
        describe_commit(sides->checkout, base_commit, inputs);
    else if (sides->request->head)
        describe_commit(sides->checkout, sides->request->head, inputs);
    else if (!describe_working_tree(sides->checkout, inputs, error))
        return nullptr;
    /* They hold the environment, and so must not be written anywhere. */
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, inputs->str, -1);
}

static char *record_path(const Side *side)
{
    return g_build_filename(side->entry, "built", nullptr);
}

/* Such as the interpreter, the compiler and their settings. An installer's own cache changes with
 * every build, and git's store with every commit. */
static GHashTable *stamps_of_tools(const Side *side)
{
    GHashTable *stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *caches = path_resolved(g_get_user_cache_dir());
    g_autoptr(GPtrArray) read = footprint_paths(side->build, USE_READ);
    FOR_EACH (const char, path, read) {
        if (cache_holds(path) || path_under(path, caches) || path_has_folder(path, ".git") ||
            footprint_has(side->build, path, USE_WRITTEN) || !g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        g_hash_table_insert(stamps, g_strdup(path), file_stamp(path));
    }
    return stamps;
}

static GVariant *stamps_to_variant(GHashTable *stamps)
{
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayay)"));
    g_autoptr(GPtrArray) paths = string_set_sorted(stamps);
    FOR_EACH (const char, path, paths)
        g_variant_builder_add(&list, "(^ay^ay)", path, g_hash_table_lookup(stamps, path));
    return g_variant_builder_end(&list);
}

static GVariant *footprint_to_variant(const Footprint *footprint)
{
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayuu)"));
    g_autoptr(GPtrArray) paths = string_set_sorted(footprint->uses);
    FOR_EACH (const char, path, paths)
        g_variant_builder_add(&list, "(^ayuu)", path,
                              GPOINTER_TO_UINT(g_hash_table_lookup(footprint->uses, path)),
                              footprint_readings(footprint, path));
    return g_variant_builder_end(&list);
}

static GVariant *paths_to_variant(const GPtrArray *paths)
{
    return g_variant_new_bytestring_array((const char *const *)paths->pdata, paths->len);
}

static GVariant *steps_to_variant(const GPtrArray *steps)
{
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(aayaay)"));
    FOR_EACH (const BuildStep, step, steps) {
        g_autoptr(GPtrArray) inputs = string_set_sorted(step->inputs),
                             outputs = string_set_sorted(step->outputs);
        g_variant_builder_add(&list, "(@aay@aay)", paths_to_variant(inputs),
                              paths_to_variant(outputs));
    }
    return g_variant_builder_end(&list);
}

void built_record(Side *side)
{
    side->built_s = g_get_real_time() / G_USEC_PER_SEC;
    g_autofree char *path = record_path(side);
    g_autoptr(GHashTable) inside = tree_stamps(side->parent), outside = stamps_of_tools(side);
    g_autoptr(GPtrArray) files = string_set_sorted(side->files);
    GVariant *parts[] = {
        g_variant_new_int64(side->built_s),
        stamps_to_variant(inside),
        stamps_to_variant(outside),
        footprint_to_variant(side->build),
        paths_to_variant(files),
        paths_to_variant(side->absent),
        steps_to_variant(side->steps),
    };
    g_autoptr(GVariant) record =
        g_variant_ref_sink(g_variant_new_tuple(parts, G_N_ELEMENTS(parts)));
    /* Without it, the next run only has to build again. */
    g_file_set_contents(path, g_variant_get_data(record), (gssize)g_variant_get_size(record),
                        nullptr);
}

/* Adds the paths, which are relative to `folder`, to `listed`. */
static gboolean stamps_hold(GVariantIter *stamps, const char *folder, GHashTable *listed)
{
    for (const char *file, *stamp; g_variant_iter_next(stamps, "(^&ay^&ay)", &file, &stamp);) {
        g_autofree char *path = g_build_filename(folder, file, nullptr), *now = file_stamp(path);
        if (*stamp ? !g_str_equal(now, stamp) : !g_file_test(path, G_FILE_TEST_IS_DIR))
            return FALSE;
        g_hash_table_add(listed, g_strdup(file));
    }
    return TRUE;
}

static void add_paths(GVariantIter *paths, GHashTable *set)
{
    for (const char *path; g_variant_iter_next(paths, "^&ay", &path);)
        g_hash_table_add(set, g_strdup(path));
}

static gboolean restore_from(GVariant *record, Side *side)
{
    gint64 built_s = 0;
    g_autoptr(GVariantIter) inside = nullptr, outside = nullptr, uses = nullptr, files = nullptr,
                            absent = nullptr, steps = nullptr;
    g_variant_get(record, RECORD_TYPE, &built_s, &inside, &outside, &uses, &files, &absent, &steps);
    g_autoptr(GHashTable) products = string_set_new(), tools = string_set_new();
    if (!built_s || !stamps_hold(inside, side->parent, products) ||
        !stamps_hold(outside, "/", tools) || !tree_prune(side->parent, products, nullptr))
        return FALSE;
    side->built_s = built_s;
    const char *path;
    for (guint32 use, readings; g_variant_iter_next(uses, "(^&ayuu)", &path, &use, &readings);) {
        footprint_add(side->build, path, use);
        footprint_set_readings(side->build, path, readings);
    }
    side->files = string_set_new();
    add_paths(files, side->files);
    for (GVariantIter *inputs, *outputs;
         g_variant_iter_loop(steps, "(aayaay)", &inputs, &outputs);) {
        BuildStep *step = build_steps_add(side->steps);
        add_paths(inputs, step->inputs);
        add_paths(outputs, step->outputs);
    }
    while (g_variant_iter_next(absent, "^&ay", &path))
        g_ptr_array_add(side->absent, g_strdup(path));
    return TRUE;
}

gboolean built_restore(Side *side)
{
    g_autofree char *path = record_path(side);
    g_autoptr(GBytes) bytes = file_bytes(path);
    if (!bytes)
        return FALSE;
    g_autoptr(GVariant) record =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(RECORD_TYPE), bytes, FALSE));
    if (restore_from(record, side))
        return TRUE;
    built_forget(side);
    return FALSE;
}

void built_forget(const Side *side)
{
    g_autofree char *path = record_path(side);
    tree_remove(path);
}

/* Such as tabulate-0.9.0.dist-info, with its commit if it came from a repository, for all but the
 * project's own. Unref it. */
static GHashTable *installed_by_build(const Sides *sides, const Side *side)
{
    GHashTable *installed = string_set_new();
    g_autoptr(GPtrArray) created = footprint_paths(side->build, USE_CREATED);
    FOR_EACH (const char, path, created) {
        if (!g_str_has_suffix(path, ".dist-info") || !path_under(path, side->root))
            continue;
        g_autofree char *spelled = g_strndup(path_name(path), strcspn(path_name(path), "-"));
        g_autofree char *name = normalized_name(spelled);
        if (g_hash_table_contains(sides->project_names, name))
            continue;
        g_autofree char *origin = g_build_filename(path, "direct_url.json", nullptr),
                        *text = file_text(origin);
        const char *commit = strstr(text, "commit_id");
        g_hash_table_add(installed, g_strconcat(path_name(path), commit ? commit : "", nullptr));
    }
    return installed;
}

static gboolean changes_a_manifest(const Sides *sides)
{
    FOR_EACH (const char, file, sides->changed)
        if (may_be_manifest(file))
            return TRUE;
    return FALSE;
}

const Side *built_too_long_ago(const Sides *sides)
{
    const Side *older = sides->old.built_s <= sides->new.built_s ? &sides->old : &sides->new;
    gboolean are_close = ABS(sides->old.built_s - sides->new.built_s) <= SAME_TIME_S;
    if (!older->is_reused || (are_close && changes_a_manifest(sides)))
        return nullptr;
    g_autoptr(GHashTable) in_old = installed_by_build(sides, &sides->old);
    g_autoptr(GHashTable) in_new = installed_by_build(sides, &sides->new);
    g_autoptr(GPtrArray) names = string_set_sorted(in_old);
    FOR_EACH (const char, name, names)
        if (!g_hash_table_remove(in_new, name))
            return older;
    return g_hash_table_size(in_new) ? older : nullptr;
}
