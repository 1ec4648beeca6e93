#include "own_bytecode.h"

#include "../../paths.h"
#include "../cache.h"
#include "../level/bytecode.h"
#include "../tree.h"
#include "lookups.h"

#include <sys/stat.h>
#include <unistd.h>

#define PREFIX_VARIABLE "PYTHONPYCACHEPREFIX"
/* Ends the name of an empty file that stands for a .pyc which the program's users lack too. */
#define NEVER_WRITTEN ".never"

static gboolean can_be_written(const char *pyc)
{
    g_autofree char *folder = g_path_get_dirname(pyc);
    while (*folder && access(folder, F_OK) != 0)
        *strrchr(folder, '/') = '\0';
    return access(folder, W_OK) == 0;
}

/* Whether Python would compile it on every start even if it were allowed to write bytecode. */
static gboolean users_compile(const Cell *cell, const Lookup *lookup)
{
    if (!lookup->is_compiled)
        return FALSE;
    if (lookup->is_generated)
        return TRUE;
    g_autofree char *prefix = cell->prefix ? path_resolved(cell->prefix) : nullptr;
    if (!prefix || !path_under(lookup->pyc, prefix))
        return !can_be_written(lookup->pyc);
    g_autofree char *mark = g_strconcat(lookup->pyc, NEVER_WRITTEN, nullptr);
    return g_file_test(mark, G_FILE_TEST_EXISTS);
}

static gboolean only_we_compile(const Cell *cell, const Lookup *lookup)
{
    return lookup->is_compiled && !users_compile(cell, lookup);
}

/* Each driver has its strategy's own code for a placed module. */
static gboolean bears_on_an_arm(const Cell *cell, const Lookup *lookup)
{
    return !lookup->is_placed || !cell->unlisted_arm;
}

/* Free it. */
static char *entry_for(const Cell *cell, const GPtrArray *lookups, GError **error)
{
    g_autoptr(GString) inputs = g_string_new(cell->python->identity);
    for (char **word = cell->stock->launch->arguments; *word; word++)
        g_string_append_printf(inputs, "\n%s", *word);
    FOR_EACH (const Lookup, lookup, lookups) {
        struct stat status = {};
        if (!lookup->is_generated)
            stat(lookup->source, &status);
        g_string_append_printf(inputs, "\n%s %s %d %lld.%ld", lookup->source,
                               path_name(lookup->pyc), users_compile(cell, lookup),
                               (long long)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    }
    return cache_entry("trees", inputs->str, error);
}

/* The option reaches an interpreter under -I, and the variable reaches subprocesses. */
static void use_prefix(Launch *launch, const char *folder, gboolean has_subprocesses)
{
    g_autofree char *option = g_strconcat("pycache_prefix=", folder, nullptr);
    launch_splice(launch, 1, 0, (const char *[]){"-X", option, nullptr});
    if (has_subprocesses)
        launch_set(launch, PREFIX_VARIABLE, folder);
}

/* This spares the run that fills the folder most of its work. */
static gboolean copy_valid_files(const GPtrArray *lookups, const char *draft, GError **error)
{
    FOR_EACH (const Lookup, lookup, lookups) {
        if (lookup->is_compiled || !g_file_test(lookup->pyc, G_FILE_TEST_IS_REGULAR))
            continue;
        g_autofree char *folder = g_path_get_dirname(lookup->source);
        g_autofree char *copy = g_build_filename(draft, folder, path_name(lookup->pyc), nullptr);
        if (!tree_copy(lookup->pyc, copy, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean mark_never_written(const Cell *cell, const GPtrArray *before,
                                   const Observation *filling, const char *draft, GError **error)
{
    g_autoptr(GHashTable) compiled_by_users = string_set_new();
    FOR_EACH (const Lookup, lookup, before)
        if (users_compile(cell, lookup))
            g_hash_table_add(compiled_by_users, g_strdup(lookup->source));
    g_autoptr(GPtrArray) lookups = lookups_of(filling, cell->python->cache_tag);
    FOR_EACH (const Lookup, lookup, lookups) {
        if (!lookup->is_compiled || !path_under(lookup->pyc, draft))
            continue;
        gboolean was_written = footprint_has(filling->footprint, lookup->pyc, USE_WRITTEN);
        if (was_written && !g_hash_table_contains(compiled_by_users, lookup->source))
            continue;
        unlink(lookup->pyc);
        g_autofree char *mark = g_strconcat(lookup->pyc, NEVER_WRITTEN, nullptr);
        if (!tree_write(mark, "", 0, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean fill(Cell *cell, const GPtrArray *lookups, const char *entry, GError **error)
{
    g_autofree char *scratch = cache_scratch("bytecode", error);
    if (!scratch)
        return FALSE;
    g_autofree char *draft = path_resolved(scratch);
    if (!copy_valid_files(lookups, draft, error))
        return FALSE;
    g_autoptr(Launch) writing = launch_copy(cell->stock->launch);
    use_prefix(writing, draft, TRUE);
    launch_set_unrecorded(writing, "PYTHONDONTWRITEBYTECODE", nullptr);
    g_autoptr(Observation) seen = observe(writing, BYTECODE_IN_PREFIX, error);
    if (!seen)
        return FALSE;
    if (seen->failure) {
        subject_set_seen(cell->stock, g_steal_pointer(&seen));
        return TRUE;
    }
    return bytecode_check_written(seen->footprint, draft, error) &&
           mark_never_written(cell, lookups, seen, draft, error) &&
           cache_publish(draft, entry, error);
}

static char *remedy_for(const Cell *cell, const GPtrArray *sources)
{
    const Trace *trace = cell->stock->seen->trace;
    return bytecode_remedy(cell->python->executable, trace ? trace->optimize : 0, sources);
}

/* About the lookups that `applies` to; nullptr if there are none. The remedy makes only standard
 * files, so a cache of the program's own goes unmentioned. Free it. */
static Finding *finding_about(const Cell *cell, const GPtrArray *lookups,
                              gboolean (*applies)(const Cell *cell, const Lookup *lookup),
                              FindingCode code)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    FOR_EACH (const Lookup, lookup, lookups) {
        gboolean has_remedy = lookup->is_standard && !lookup->is_generated;
        if (has_remedy && bears_on_an_arm(cell, lookup) && applies(cell, lookup))
            g_ptr_array_add(sources, lookup->source);
    }
    if (!sources->len)
        return nullptr;
    g_autofree char *who = g_strconcat("Stock ", cell->python->name, nullptr);
    g_autofree char *files = name_some(sources, 3), *remedy = remedy_for(cell, sources);
    return FINDING(code, who, files, remedy);
}

/* What a process under -I or -E compiles, or a Python that the probe cannot enter. */
static void refuse_what_is_left(Cell *cell, const GPtrArray *lookups)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    FOR_EACH (const Lookup, lookup, lookups)
        if (bears_on_an_arm(cell, lookup) && only_we_compile(cell, lookup))
            g_ptr_array_add(sources, lookup->source);
    if (!sources->len)
        return;
    g_autofree char *files = name_some(sources, 3), *remedy = remedy_for(cell, sources);
    g_autofree char *message = g_strdup_printf(
        "the program would be timed compiling %s, as it takes no bytecode from the cache and may "
        "write none: start it once by hand, or run: %s",
        files, remedy);
    arm_set_aside(cell->stock->arm, ARM_FAILED, message);
}

static gboolean switch_to_prefix(Cell *cell, const char *entry, GError **error)
{
    Subject *stock = cell->stock;
    cell->prefix = g_strdup(entry);
    use_prefix(stock->launch, entry, stock->seen->footprint->processes > 0);
    Observation *seen = cell_observe(stock->launch, error);
    if (!seen)
        return FALSE;
    subject_set_seen(stock, seen);
    return TRUE;
}

/* Sets `finding` if there is something to say of the prefix. */
static gboolean provide(Cell *cell, Finding **finding, GError **error)
{
    g_autoptr(GPtrArray) lookups = lookups_of(cell->stock->seen, cell->python->cache_tag);
    gboolean needs_prefix = FALSE, needs_overlay = FALSE;
    FOR_EACH (const Lookup, lookup, lookups) {
        if (bears_on_an_arm(cell, lookup) && only_we_compile(cell, lookup))
            needs_prefix = TRUE;
        if (!lookup->is_placed)
            needs_overlay = TRUE;
    }
    if (!needs_prefix && !needs_overlay)
        return TRUE;
    g_autofree char *entry = entry_for(cell, lookups, error);
    if (!entry)
        return FALSE;
    if (!cache_has(entry) && !fill(cell, lookups, entry, error))
        return FALSE;
    if (needs_overlay)
        cell->overlay = g_strdup(entry);
    if (!needs_prefix || !subject_is_ok(cell->stock))
        return TRUE;
    *finding = finding_about(cell, lookups, only_we_compile, FINDING_BYTECODE_FROM_CACHE);
    return switch_to_prefix(cell, entry, error);
}

gboolean own_bytecode_provide(Cell *cell, Result *result, GError **error)
{
    Subject *stock = cell->stock;
    if (!subject_is_ok(stock))
        return TRUE;
    g_autoptr(Finding) provided = nullptr;
    /* Only the probe can lift -B. */
    if (stock->seen->trace && !provide(cell, &provided, error))
        return FALSE;
    g_autoptr(GPtrArray) lookups = lookups_of(stock->seen, cell->python->cache_tag);
    if (subject_is_ok(stock))
        refuse_what_is_left(cell, lookups);
    if (!subject_is_ok(stock)) {
        if (cell->prefix)
            cache_mark_damaged(cell->prefix);
        return TRUE;
    }
    g_autoptr(Finding) lacking = finding_about(cell, lookups, users_compile, FINDING_COMPILES);
    if (provided)
        result_add_finding_of(result, provided->code, (const char **)provided->values);
    if (lacking)
        result_add_finding_of(result, lacking->code, (const char **)lacking->values);
    return TRUE;
}
