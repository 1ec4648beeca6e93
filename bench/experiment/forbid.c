#include "forbid.h"

#include "../paths.h"
#include "../subject/origins.h"

gboolean forbid_check_names(const char *const *names, GError **error)
{
    for (; names && *names; names++) {
        gboolean is_module = g_utf8_validate(*names, -1, nullptr) &&
                             g_regex_match_simple("^\\s*\\w+(\\.\\w+)*\\s*$", *names, 0, 0);
        if (!is_module || g_str_has_suffix(*names, ".py"))
            return FAIL(error,
                        "--forbid takes one module, named as in an import statement, such as "
                        "sklearn or rich.console, not '%s'",
                        *names);
    }
    return TRUE;
}

/* Letter case is ignored, so that a slip in it cannot switch the guard off. */
static gboolean is_within(const char *module, const char *package)
{
    g_autofree char *bare = module_bare_name(module);
    gsize length = strlen(package);
    return g_ascii_strncasecmp(bare, package, length) == 0 &&
           (!bare[length] || bare[length] == '.');
}

static const TraceModule *find_module(const Trace *trace, const char *name)
{
    FOR_EACH (const TraceModule, module, trace->modules)
        if (g_strcmp0(module->name, name) == 0)
            return module;
    return nullptr;
}

static void add_chain(Forbidden *forbidden, Subject *subject, const TraceModule *module)
{
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    for (; module && !module_is_main(module->name) && !g_ptr_array_find(chain, module, nullptr);
         module = find_module(subject->seen->trace, module->request.parent))
        g_ptr_array_insert(chain, 0, (TraceModule *)module);
    FOR_EACH (const TraceModule, link, chain) {
        const SourceLine *line = places_of_request(origins_of(subject), &link->request);
        forbidden_add_link(forbidden, link->name, line ? line->text : nullptr);
    }
}

/* The files of modules that the probe did not see arrive: it is not in a fork, nor in a program
 * that is given another environment. Unref it. */
static GPtrArray *unreported_files(const Observation *seen)
{
    g_autoptr(GHashTable) reported = string_set_new();
    FOR_EACH (const Arrival, arrival, seen->trace->arrivals) {
        g_autofree char *real = *arrival->file ? path_resolved(arrival->file) : nullptr;
        if (real)
            g_hash_table_add(reported, path_of_source(real));
    }
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) read = footprint_paths(seen->footprint, USE_READ);
    FOR_EACH (const char, path, read) {
        gboolean is_code = path_is_bytecode(path) || g_str_has_suffix(path, ".so") ||
                           footprint_has(seen->footprint, path, USE_COMPILED);
        g_autofree char *file = is_code ? path_of_source(path) : nullptr;
        if (file && !g_hash_table_contains(reported, file))
            g_ptr_array_add(files, g_steal_pointer(&file));
    }
    return files;
}

/* Python lists each folder that it imports from, and a package is never on its path. */
static gboolean is_file_within(const char *file, const char *package, const Footprint *footprint)
{
    const char *end = strchrnul(path_name(file), '.');
    g_autofree char *folder = g_strdup(file);
    for (char *slash; (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        const char *start = file + strlen(folder) + 1;
        g_autofree char *module = g_strdelimit(g_strndup(start, end - start), "/", '.');
        g_autofree char *marker = g_build_filename(folder, "__init__.py", nullptr);
        if (is_within(module, package) && footprint_has(footprint, folder, USE_LISTED) &&
            !g_file_test(marker, G_FILE_TEST_EXISTS))
            return TRUE;
    }
    return FALSE;
}

static void look_for(Forbidden *forbidden, Subject *subject, const GPtrArray *unreported)
{
    const Trace *trace = subject->seen->trace;
    FOR_EACH (const TraceModule, module, trace->modules) {
        if (module->is_loaded && is_within(module->name, forbidden->name)) {
            add_chain(forbidden, subject, module);
            return;
        }
    }
    /* Code also arrives without an import, or for one that then fails. */
    FOR_EACH (const Arrival, arrival, trace->arrivals) {
        if (is_within(arrival->name, forbidden->name)) {
            const TraceModule *failed = find_module(trace, arrival->name);
            add_chain(forbidden, subject, failed);
            if (!forbidden->chain->len)
                forbidden_add_link(forbidden, arrival->name, nullptr);
            return;
        }
    }
    FOR_EACH (const char, file, unreported) {
        if (is_file_within(file, forbidden->name, subject->seen->footprint)) {
            g_autofree char *name =
                g_strconcat(forbidden->name, IN_PROCESS "another process", nullptr);
            forbidden_add_link(forbidden, name, nullptr);
            return;
        }
    }
}

gboolean forbid_judge(Subject *subject, const char *const *names, GError **error)
{
    subject->arm->forbidden = forbidden_list_new();
    if (!subject_is_ok(subject))
        return TRUE;
    if (!subject->seen->trace)
        return FAIL(error,
                    "--forbid cannot see what '%s' imports: it must run "
                    "CPython 3.10 or later, and pass its environment on to it",
                    subject->arm->name);
    g_autoptr(GPtrArray) unreported = unreported_files(subject->seen);
    for (; *names; names++) {
        g_autofree char *name = g_strstrip(g_strdup(*names));
        look_for(forbidden_add(subject->arm->forbidden, name), subject, unreported);
    }
    return TRUE;
}
