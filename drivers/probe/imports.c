/* Wraps the steps of an import in importlib and `_imp`, and logs each as a span. */
#include "probe.h"

#include <string.h>

/* What the audit hook saw while one module's code was fetched. A loader's class cannot tell source
 * from .pyc, nor frozen from static; these events can. */
typedef struct {
    bool opened, unmarshalled, compiled;
} Evidence;

typedef struct {
    const char *name;
    bool found, arrived;
} Import;

static __thread Evidence *evidence;
static __thread Import *current;
static __thread int fetch_depth;
static PyObject *source_loader;
static ImportListener outermost;

void imports_saw_open()
{
    if (evidence)
        evidence->opened = true;
}

void imports_saw_unmarshal()
{
    if (evidence)
        evidence->unmarshalled = true;
}

void imports_saw_compile()
{
    if (evidence)
        evidence->compiled = true;
}

static PyObject *span(const char *step, const char *subject, PyObject *original, PyObject *args,
                      PyObject *keywords)
{
    log_record(RECORD_BEGIN, step, subject, nullptr);
    PyObject *result = PyObject_Call(original, args, keywords);
    log_record(RECORD_END, result ? "" : "failed", nullptr);
    return result;
}

/* `loader` is the flag for its loader, or 0. */
static void log_module(const char *name, const char *arrival, const char *file, char loader)
{
    char flags[3] = "", *end = flags;
    if (loader)
        *end++ = loader;
    if (fetch_depth)
        *end = MODULE_INCIDENTAL;
    log_record(RECORD_MODULE, name, arrival, file, flags, nullptr);
    if (current && strcmp(current->name, name) == 0)
        current->arrived = true;
}

/* Runs a step that returns a module's code, and in a detailed log judges how it arrived. */
static PyObject *fetch(const char *step, const char *from_file, const char **arrival,
                       PyObject *original, PyObject *args, PyObject *keywords)
{
    if (!log_is_detailed()) {
        bool was_auditing = audit_pause();
        PyObject *code = span(step, "", original, args, keywords);
        if (was_auditing)
            audit_resume();
        return code;
    }
    Evidence seen = {}, *outer = evidence;
    evidence = &seen;
    fetch_depth++;
    PyObject *code = span(step, "", original, args, keywords);
    fetch_depth--;
    evidence = outer;
    if (seen.compiled)
        *arrival = "source";
    else if (seen.opened)
        *arrival = from_file;
    else
        *arrival = seen.unmarshalled ? "frozen" : "static";
    return code;
}

static PyObject *fetch_from_loader(const char *from_file, const char *file_attribute,
                                   PyObject *original, PyObject *args, PyObject *keywords)
{
    const char *arrival = nullptr;
    PyObject *code = fetch("read", from_file, &arrival, original, args, keywords);
    PyObject *loader = code && arrival ? argument(args, 0) : nullptr;
    if (loader) {
        char name[NAME_BYTES], file[TEXT_BYTES];
        if (!*text_of(argument(args, 1), name, sizeof name))
            text_of_attribute(loader, "name", name, sizeof name);
        PyObject *type = PyObject_Type(loader);
        char flag = type == source_loader ? MODULE_PLAIN_LOADER : 0;
        if (strcmp(from_file, "zip") == 0)
            flag = MODULE_FROM_ARCHIVE;
        log_module(name, arrival, text_of_attribute(loader, file_attribute, file, sizeof file),
                   flag);
        Py_DecRef(type);
    }
    return code;
}

static PyObject *get_file_code(PyObject *original, PyObject *args, PyObject *keywords)
{
    return fetch_from_loader("pyc", "path", original, args, keywords);
}

static PyObject *get_zip_code(PyObject *original, PyObject *args, PyObject *keywords)
{
    return fetch_from_loader("zip", "archive", original, args, keywords);
}

static PyObject *get_frozen_object(PyObject *original, PyObject *args, PyObject *keywords)
{
    const char *arrival = nullptr;
    char name[NAME_BYTES];
    PyObject *code = fetch("unmarshal", "pyc", &arrival, original, args, keywords);
    if (code && arrival)
        log_module(text_of(argument(args, 0), name, sizeof name), arrival, "", 0);
    return code;
}

static PyObject *create(const char *arrival, PyObject *original, PyObject *args, PyObject *keywords)
{
    PyObject *module = span("load", "", original, args, keywords);
    if (module && current && log_is_detailed()) {
        char name[NAME_BYTES], file[TEXT_BYTES];
        PyObject *spec = argument(args, 0);
        log_module(text_of_attribute(spec, "name", name, sizeof name), arrival,
                   text_of_attribute(spec, "origin", file, sizeof file), 0);
    }
    return module;
}

static PyObject *create_builtin(PyObject *original, PyObject *args, PyObject *keywords)
{
    return create("builtin", original, args, keywords);
}

static PyObject *create_dynamic(PyObject *original, PyObject *args, PyObject *keywords)
{
    return create("extension", original, args, keywords);
}

static PyObject *initialize(PyObject *original, PyObject *args, PyObject *keywords)
{
    return span("initialize", "", original, args, keywords);
}

static PyObject *unmarshal(PyObject *original, PyObject *args, PyObject *keywords)
{
    return span("unmarshal", "", original, args, keywords);
}

static PyObject *compile(PyObject *original, PyObject *args, PyObject *keywords)
{
    return span("compile", "", original, args, keywords);
}

static long flag_named(const char *name)
{
    PyObject *flag = PyObject_GetAttrString(PySys_GetObject("flags"), name);
    long value = flag ? PyLong_AsLong(flag) : 0;
    Py_DecRef(flag);
    return value;
}

static void log_optimize()
{
    long level = flag_named("optimize");
    const char *declines = flag_named("dont_write_bytecode") ? "B" : "";
    log_record(RECORD_OPTIMIZE, level > 1 ? "2" : level ? "1" : "0", declines, nullptr);
}

static void set_bytecode_writing()
{
    char prefix[2];
    BytecodeWriting writing = log_bytecode_writing();
    if (writing == BYTECODE_AS_IS)
        return;
    bool has_prefix = *text_of(PySys_GetObject("pycache_prefix"), prefix, sizeof prefix);
    bool writes = writing == BYTECODE_IN_PREFIX && has_prefix;
    PySys_SetObject("dont_write_bytecode", PyBool_FromLong(!writes));
}

static void watch_loaders()
{
    PyObject *external = loaded_module("_frozen_importlib_external");
    source_loader = PyObject_GetAttrString(external, "SourceFileLoader");
    watch_function(external, "_compile_bytecode", unmarshal);
    watch_method(external, "SourceFileLoader", "get_code", get_file_code);
    watch_method(external, "SourcelessFileLoader", "get_code", get_file_code);
    watch_method(external, "SourceLoader", "source_to_code", compile);
    watch_method(loaded_module("zipimport"), "zipimporter", "get_code", get_zip_code);
    activities_watch("builtins", loaded_module("builtins"));
    garbage_watch();
    edges_watch();
    if (!log_is_detailed())
        return;
    log_optimize();
    set_bytecode_writing();
}

static PyObject *find_spec(PyObject *original, PyObject *args, PyObject *keywords)
{
    PyObject *spec = span("find", "", original, args, keywords);
    char name[NAME_BYTES];
    if (spec && log_is_detailed() && !PyObject_HasAttrString(spec, "loader"))
        log_record(RECORD_NOT_FOUND, text_of(argument(args, 0), name, sizeof name), nullptr);
    if (!spec || !current)
        return spec;
    if (strcmp(text_of(argument(args, 0), name, sizeof name), current->name) == 0)
        current->found = true;
    /* A driver has just installed its own hooks, and these must wrap those to witness them. */
    if (!source_loader && strcmp(name, "encodings") == 0)
        watch_loaders();
    return spec;
}

/* The dictionary is read directly, because a lazy module loads itself on attribute access. */
static const char *arrival_without_code(PyObject *module)
{
    char file[8];
    PyObject *globals = PyModule_GetDict(module);
    bool is_namespace = globals && PyDict_GetItemString(globals, "__path__") &&
                        !*text_of(PyDict_GetItemString(globals, "__file__"), file, sizeof file);
    PyErr_Clear();
    return is_namespace ? "namespace" : "other";
}

/* Apart from its caller, which is on the C stack once for each nested import. */
[[gnu::noinline]] static void log_import(const char *name, const char *importer)
{
    Stack stack;
    log_record(RECORD_BEGIN, "import", name, importer, stack_capture(&stack, STACK_OF_IMPORT),
               nullptr);
}

static PyObject *find_and_load(PyObject *original, PyObject *args, PyObject *keywords)
{
    char name[NAME_BYTES], importer[NAME_BYTES] = "";
    if (log_is_detailed())
        text_of_importer(importer, sizeof importer);
    Import import = {.name = text_of(argument(args, 0), name, sizeof name)}, *outer = current;
    Evidence *outer_evidence = evidence;
    if (!outer)
        outermost.begins(name);
    /* A timed run needs audit events only from site's own code, and from between imports. */
    bool was_auditing = !log_is_detailed() && strcmp(name, "site") != 0 && audit_pause();
    current = &import;
    evidence = nullptr;
    log_import(name, importer);
    PyObject *module = PyObject_Call(original, args, keywords);
    if (module && import.found)
        activities_watch(name, module);
    if (module && log_is_detailed() && import.found && !import.arrived)
        log_module(name, arrival_without_code(module), "", 0);
    log_record(RECORD_END, module ? "" : "failed", nullptr);
    if (was_auditing)
        audit_resume();
    current = outer;
    evidence = outer_evidence;
    if (!outer && module)
        outermost.ends(name);
    return module;
}

void imports_watch(ImportListener listener)
{
    outermost = listener;
    PyObject *name, *module;
    char text[NAME_BYTES];
    for (ssize_t at = 0;
         log_is_detailed() && PyDict_Next(PyImport_GetModuleDict(), &at, &name, &module);)
        if (strcmp(text_of(name, text, sizeof text), "_frozen_importlib") != 0)
            log_module(text, "builtin", "", 0);

    PyObject *bootstrap = loaded_module("_frozen_importlib"), *imp = loaded_module("_imp");
    watch_function(bootstrap, "_find_and_load_unlocked", find_and_load);
    watch_function(bootstrap, "_find_spec", find_spec);
    watch_function(imp, "get_frozen_object", get_frozen_object);
    watch_function(imp, "create_builtin", create_builtin);
    watch_function(imp, "create_dynamic", create_dynamic);
    watch_function(imp, "exec_builtin", initialize);
    watch_function(imp, "exec_dynamic", initialize);
}
