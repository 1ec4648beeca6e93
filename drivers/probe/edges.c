/* Logs every request for a module, whether or not it is loaded already. */
#include "probe.h"

#include <stdio.h>

static void log_edge(const char *module)
{
    Stack stack;
    if (log_has_room() && loaded_module(module))
        log_record(RECORD_EDGE, module, stack_capture(&stack, STACK_OF_IMPORT), nullptr);
}

/* `from package import name` asks for package.name, if that is a module. */
static void log_submodules(const char *package, PyObject *names)
{
    char name[NAME_BYTES], whole[2 * NAME_BYTES];
    for (ssize_t i = 0; *text_of(argument(names, i), name, sizeof name); i++) {
        snprintf(whole, sizeof whole, "%s.%s", package, name);
        log_edge(whole);
    }
}

/* The dictionary is read directly, because a lazy module loads itself on attribute access. */
static const char *name_of(PyObject *module, char *buffer, size_t size)
{
    PyObject *globals = PyModule_GetDict(module);
    return text_of(globals ? PyDict_GetItemString(globals, "__name__") : nullptr, buffer, size);
}

/* __import__(name, globals, locals, fromlist, level). Only with a fromlist can `name` be relative,
 * and the result is then the module that it names. */
static PyObject *import_statement(PyObject *original, PyObject *args, PyObject *keywords)
{
    PyObject *module = PyObject_Call(original, args, keywords);
    if (!module)
        return nullptr;
    char name[NAME_BYTES];
    PyObject *names = argument(args, 3), *level = argument(args, 4);
    if (level && PyLong_AsLong(level) > 0)
        name_of(module, name, sizeof name);
    else
        text_of(argument(args, 0), name, sizeof name);
    log_edge(name);
    if (names)
        log_submodules(name, names);
    return module;
}

/* importlib.import_module comes this way. */
static PyObject *import_by_name(PyObject *original, PyObject *args, PyObject *keywords)
{
    PyObject *module = PyObject_Call(original, args, keywords);
    char name[NAME_BYTES];
    if (module)
        log_edge(text_of(argument(args, 0), name, sizeof name));
    return module;
}

void edges_watch()
{
    if (!log_wants_edges())
        return;
    watch_function(loaded_module("builtins"), "__import__", import_statement);
    watch_function(loaded_module("_frozen_importlib"), "_find_and_load", import_by_name);
}
