/* Logs the time of each .pth and .start file as a span of its own. */
#include "probe.h"

#include <string.h>

static PyObject *run_file(const char *path, PyObject *original, PyObject *args, PyObject *keywords)
{
    const char *slash = strrchr(path, '/');
    log_record(RECORD_BEGIN, "pth", slash ? slash + 1 : path, path, nullptr);
    PyObject *result = PyObject_Call(original, args, keywords);
    log_record(RECORD_END, result ? "" : "failed", nullptr);
    return result;
}

static PyObject *read_file(PyObject *original, PyObject *args, PyObject *keywords)
{
    char folder[TEXT_BYTES], name[NAME_BYTES], path[sizeof folder + sizeof name];
    text_of(argument(args, 0), folder, sizeof folder);
    text_of(argument(args, 1), name, sizeof name);
    stpcpy(stpcpy(stpcpy(path, folder), "/"), name);
    return run_file(path, original, args, keywords);
}

/* 3.15 reads all .pth files first, and runs their import lines later, from a loop over files. */
static PyObject *exec_import_line(PyObject *original, PyObject *args, PyObject *keywords)
{
    char path[TEXT_BYTES];
    PyObject *locals = PyEval_GetLocals();
    PyObject *filename = locals ? PyMapping_GetItemString(locals, "filename") : nullptr;
    text_of(filename, path, sizeof path);
    Py_DecRef(filename);
    return run_file(path, original, args, keywords);
}

/* One call runs the entry points of every .start file, so it is given one file at a time. */
static PyObject *run_start_files(PyObject *original, PyObject *args, PyObject *keywords)
{
    PyObject *state = argument(args, 0), *name, *entry_points;
    PyObject *by_file = state ? PyObject_GetAttrString(state, "_entrypoints") : nullptr;
    if (!by_file) {
        PyErr_Clear();
        return PyObject_Call(original, args, keywords);
    }
    PyObject *result = Py_BuildValue("");
    for (ssize_t at = 0; result && PyDict_Next(by_file, &at, &name, &entry_points);) {
        char path[TEXT_BYTES];
        PyObject *one = Py_BuildValue("{OO}", name, entry_points);
        PyObject_SetAttrString(state, "_entrypoints", one);
        Py_DecRef(one);
        Py_DecRef(result);
        result = run_file(text_of(name, path, sizeof path), original, args, keywords);
    }
    if (result)
        PyObject_SetAttrString(state, "_entrypoints", by_file);
    Py_DecRef(by_file);
    return result;
}

void site_watch()
{
    static bool watching;
    PyObject *site = loaded_module("site");
    if (watching || !site || !PyObject_HasAttrString(site, "main"))
        return;
    watching = true;
    if (!watch_function(site, "_read_pthstart_file", read_file)) {
        watch_function(site, "addpackage", read_file);
        return;
    }
    watch_builtin_in(site, "exec", exec_import_line);
    watch_method(site, "StartupState", "_execute_start_entrypoints", run_start_files);
}
