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

static gboolean is_package(const char *path, gsize length)
{
    g_autofree char *marker = g_strdup_printf("%.*s/__init__.py", (int)length, path);
    return g_file_test(marker, G_FILE_TEST_EXISTS);
}

/* The name that a source file or an extension module is imported by. Free it. */
static char *module_in(const char *file)
{
    const char *start = path_name(file), *end = strchrnul(start, '.');
    gsize site_length = path_site_length(file);
    if (site_length)
        start = file + site_length + 1;
    while (!site_length && start - 1 > file && is_package(file, start - 1 - file))
        start = (const char *)memrchr(file, '/', start - 1 - file) + 1;
    return g_strdelimit(g_strndup(start, end - start), "/", '.');
}

/* The probe is not in a fork, nor in a program that is given another environment. The watch still
 * sees their files. */
static void look_in_files(Forbidden *forbidden, const Footprint *footprint)
{
    g_autoptr(GPtrArray) read = footprint_paths(footprint, USE_READ);
    FOR_EACH (const char, path, read) {
        if (!path_is_bytecode(path) && !g_str_has_suffix(path, ".so") &&
            !footprint_has(footprint, path, USE_COMPILED))
            continue;
        g_autofree char *file = path_of_source(path), *module = module_in(file);
        if (is_within(module, forbidden->name)) {
            g_autofree char *name =
                g_strconcat(forbidden->name, IN_PROCESS "another process", nullptr);
            forbidden_add_link(forbidden, name, nullptr);
            return;
        }
    }
}

static void look_for(Forbidden *forbidden, Subject *subject)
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
    look_in_files(forbidden, subject->seen->footprint);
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
    for (; *names; names++) {
        g_autofree char *name = g_strstrip(g_strdup(*names));
        look_for(forbidden_add(subject->arm->forbidden, name), subject);
    }
    return TRUE;
}
