#include "bytecode.h"

#include "../../paths.h"
#include "../cache.h"
#include "../command.h"
#include "../tree.h"

#define PREFIX_VARIABLE "PYTHONPYCACHEPREFIX"

/* A module that the program generates on each start is compiled for its users too. */
static GPtrArray *compiled_sources(const Subject *subject)
{
    if (!subject_is_ok(subject))
        return g_ptr_array_new();
    const Footprint *footprint = subject->seen->footprint;
    GPtrArray *sources = footprint_paths(footprint, USE_COMPILED);
    for (guint i = sources->len; i-- > 0;)
        if (footprint_has(footprint, sources->pdata[i], USE_WRITTEN))
            g_ptr_array_remove_index(sources, i);
    return sources;
}

/* Such a comparison is about bytecode. Our own variable never reaches the arguments. */
static gboolean any_chooses_bytecode(const GPtrArray *subjects)
{
    FOR_EACH (const Subject, subject, subjects) {
        const char *prefix = g_environ_getenv(subject->launch->recorded, PREFIX_VARIABLE);
        if (prefix && !cache_holds_scratch(prefix))
            return TRUE;
        for (char **word = subject->launch->arguments; *word; word++)
            if (strstr(*word, "pycache_prefix=") || strstr(*word, PREFIX_VARIABLE "="))
                return TRUE;
    }
    return FALSE;
}

gboolean bytecode_is_uneven(const GPtrArray *subjects)
{
    if (subjects->len < 2 || any_chooses_bytecode(subjects))
        return FALSE;
    FOR_EACH (const Subject, subject, subjects) {
        g_autoptr(GPtrArray) sources = compiled_sources(subject);
        if (sources->len)
            return TRUE;
    }
    return FALSE;
}

static GPtrArray *outermost_folders(const GPtrArray *sources)
{
    g_autoptr(GHashTable) folders = string_set_new();
    FOR_EACH (const char, source, sources)
        g_hash_table_add(folders, g_path_get_dirname(source));
    GPtrArray *outermost = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) sorted = string_set_sorted(folders);
    FOR_EACH (const char, folder, sorted) {
        gboolean is_inside = FALSE;
        FOR_EACH (const char, outer, outermost)
            is_inside = is_inside || path_under(folder, outer);
        if (!is_inside)
            g_ptr_array_add(outermost, g_strdup(folder));
    }
    return outermost;
}

/* Many folders give way to the one that holds them all, unless that is as wide as /usr/lib. */
static void shorten(GPtrArray *folders)
{
    enum {
        MOST_NAMED = 3,
        LEAST_DEPTH = 3
    };
    if (folders->len <= MOST_NAMED)
        return;
    g_autofree char *common = g_strdup(folders->pdata[0]);
    FOR_EACH (const char, folder, folders)
        while (*common && !path_under(folder, common))
            *strrchr(common, '/') = '\0';
    guint depth = 0;
    for (const char *at = common; *at; at++)
        depth += *at == '/';
    if (depth < LEAST_DEPTH)
        return;
    g_ptr_array_set_size(folders, 0);
    g_ptr_array_add(folders, g_steal_pointer(&common));
}

char *bytecode_remedy(const char *python, int optimize, const GPtrArray *sources)
{
    g_autoptr(GPtrArray) folders = outermost_folders(sources);
    shorten(folders);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, python);
    for (int level = 0; level < optimize; level++)
        g_strv_builder_add(builder, "-O");
    g_strv_builder_add_many(builder, "-m", "compileall", "-q", nullptr);
    FOR_EACH (const char, folder, folders)
        g_strv_builder_add(builder, folder);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return command_join((const char **)words);
}

static char *remedy_for(const Subject *subject, const GPtrArray *sources)
{
    const Trace *trace = subject->seen->trace;
    const char *python = trace && trace->executable ? trace->executable : "python3";
    return bytecode_remedy(python, trace ? trace->optimize : 0, sources);
}

/* The module's dotted name, which is the same in any installation. Free it. */
static char *module_name(const char *source)
{
    GString *name = g_string_new_len(path_name(source), (gssize)strcspn(path_name(source), "."));
    g_autofree char *folder = g_path_get_dirname(source);
    while (*path_name(folder)) {
        g_autofree char *marker = g_build_filename(folder, "__init__.py", nullptr);
        if (!g_file_test(marker, G_FILE_TEST_EXISTS))
            break;
        g_string_prepend(g_string_prepend_c(name, '.'), path_name(folder));
        *strrchr(folder, '/') = '\0';
    }
    if (g_str_has_suffix(name->str, ".__init__"))
        g_string_truncate(name, name->len - strlen(".__init__"));
    return g_string_free(name, FALSE);
}

/* The compiled sources for which compileall is the remedy: not those that a loader such as pytest's
 * compiles in its own way. */
static GPtrArray *sources_lacking_pyc(const Subject *subject)
{
    GPtrArray *sources = compiled_sources(subject);
    if (!sources->len || !subject->seen->trace)
        return sources;
    g_autoptr(GHashTable) plain = string_set_new();
    FOR_EACH (const Arrival, arrival, subject->seen->trace->arrivals)
        if (arrival->plain_loader && g_str_equal(arrival->how, "source"))
            g_hash_table_add(plain, path_resolved(arrival->file));
    for (guint i = sources->len; i-- > 0;)
        if (!g_hash_table_contains(plain, sources->pdata[i]))
            g_ptr_array_remove_index(sources, i);
    return sources;
}

gboolean bytecode_is_lacking(const Subject *subject)
{
    g_autoptr(GPtrArray) sources = sources_lacking_pyc(subject);
    return sources->len > 0;
}

static void report(const Subject *subject, FindingCode code, Result *result)
{
    g_autoptr(GPtrArray) sources = sources_lacking_pyc(subject);
    if (!sources->len)
        return;
    g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const char, source, sources)
        g_ptr_array_add(modules, module_name(source));
    g_autofree char *names = name_some(modules, 5), *remedy = remedy_for(subject, sources);
    g_autofree char *who = g_strdup_printf("'%s'", subject->arm->name);
    result_add_finding(result, code, who, names, remedy);
}

void bytecode_report(const GPtrArray *subjects, Result *result)
{
    FOR_EACH (const Subject, subject, subjects)
        report(subject, FINDING_COMPILES, result);
}

/* Copying the valid files spares the run that fills the folder most of its work. */
static gboolean copy_what_exists(const Subject *subject, const char *prefix, GError **error)
{
    g_autoptr(GPtrArray) read = footprint_paths(subject->seen->footprint, USE_READ);
    FOR_EACH (const char, path, read) {
        g_autofree char *source = path_of_source(path), *folder = g_path_get_dirname(source);
        g_autofree char *copy = g_build_filename(prefix, folder, path_name(path), nullptr);
        if (!g_str_equal(source, path) && !tree_copy(path, copy, error))
            return FALSE;
    }
    return TRUE;
}

/* Python drafts each as NAME.pyc.NUMBER. */
gboolean bytecode_check_written(const Footprint *footprint, const char *prefix, GError **error)
{
    g_autoptr(GPtrArray) written = footprint_paths(footprint, USE_WRITTEN);
    FOR_EACH (const char, path, written) {
        if (!path_under(path, prefix))
            continue;
        const char *ending = g_strrstr(path_name(path), ".pyc.");
        g_autofree char *kept =
            ending ? g_strndup(path, ending + strlen(".pyc") - path) : g_strdup(path);
        if (!g_file_test(kept, G_FILE_TEST_EXISTS))
            return FAIL(error, "Python could not write %s: see that the cache has room", kept);
    }
    return TRUE;
}

/* Returns the run that wrote it. Free it. */
static Observation *provide(Subject *subject, GError **error)
{
    g_autofree char *prefix = cache_scratch("bytecode", error);
    if (!prefix || !copy_what_exists(subject, prefix, error))
        return nullptr;
    launch_set(subject->launch, PREFIX_VARIABLE, prefix);
    g_autoptr(Launch) writing = launch_copy(subject->launch);
    launch_set_unrecorded(writing, "PYTHONDONTWRITEBYTECODE", nullptr);
    g_autoptr(Observation) seen = observe_any(writing, BYTECODE_IN_PREFIX, error);
    if (!seen || !bytecode_check_written(seen->footprint, prefix, error))
        return nullptr;
    return g_steal_pointer(&seen);
}

static void take_back(const Observation *providing)
{
    g_autoptr(GPtrArray) written = footprint_paths(providing->footprint, USE_WRITTEN);
    FOR_EACH (const char, path, written)
        if (g_str_has_suffix(path, ".pyc") && cache_holds_scratch(path))
            tree_remove(path);
}

gboolean bytecode_provide(GPtrArray *subjects, Result *result, GError **error)
{
    g_autoptr(GPtrArray) declining =
        g_ptr_array_new_with_free_func((GDestroyNotify)observation_free);
    gboolean all_decline = TRUE;
    FOR_EACH (Subject, subject, subjects) {
        if (!subject_is_ok(subject))
            continue;
        if (result)
            report(subject, FINDING_BYTECODE_LEVELLED, result);
        g_autoptr(Observation) seen = provide(subject, error);
        if (!seen)
            return FALSE;
        if (seen->trace && seen->trace->declines_bytecode)
            g_ptr_array_add(declining, g_steal_pointer(&seen));
        else
            all_decline = FALSE;
    }
    /* If only some turn bytecode off, as with -B or in a wrapper, that is part of the difference.
     */
    for (guint i = 0; i < declining->len && !all_decline; i++)
        take_back(declining->pdata[i]);
    return TRUE;
}

/* Python looks at a source without reading it when it takes the .pyc. */
static GHashTable *precompiled_modules(const Subject *subject)
{
    GHashTable *names = string_set_new();
    const Footprint *footprint = subject->seen->footprint;
    g_autoptr(GPtrArray) examined = footprint_paths(footprint, USE_EXAMINED);
    FOR_EACH (const char, path, examined)
        if (g_str_has_suffix(path, ".py") && !footprint_has(footprint, path, USE_COMPILED))
            g_hash_table_add(names, module_name(path));
    return names;
}

gboolean bytecode_check(const GPtrArray *subjects, GError **error)
{
    if (!bytecode_is_uneven(subjects))
        return TRUE;
    FOR_EACH (const Subject, other, subjects) {
        if (!subject_is_ok(other))
            continue;
        g_autoptr(GHashTable) precompiled = precompiled_modules(other);
        FOR_EACH (const Subject, subject, subjects) {
            g_autoptr(GPtrArray) sources = sources_lacking_pyc(subject);
            FOR_EACH (const char, source, sources) {
                g_autofree char *name = module_name(source);
                if (!g_hash_table_contains(precompiled, name))
                    continue;
                g_autofree char *remedy = remedy_for(subject, sources);
                return FAIL(error,
                            "'%s' compiles %s on every start, while '%s' reads its bytecode, which "
                            "would favour that one. As the owner of the files, run:\n%s",
                            subject->arm->name, source, other->arm->name, remedy);
            }
        }
    }
    return TRUE;
}
