/* Logs each garbage collection, and the steps of finalization.
 *
 * gc.callbacks is not told of the three collections that finalization makes while it takes the
 * modules apart, which are the longest. But each comes between the clearing of two dictionaries,
 * and a capsule in a dictionary has its destructor called at that moment. */
#include "probe.h"

#include <string.h>

static bool is_within;
static PyObject *sys_dict, *last_mark;

/* Ends the step that was under way, and begins `next`. */
static void step_to(Operation next)
{
    if (is_within)
        operation_end();
    is_within = next != OPERATION_NONE;
    if (is_within)
        operation_begin(next, "");
}

static PyObject *on_collection(PyObject *self, PyObject *args, PyObject *keywords)
{
    char phase[8];
    bool starts = strcmp(text_of(argument(args, 0), phase, sizeof phase), "start") == 0;
    step_to(starts && log_has_room() ? OPERATION_COLLECTION : OPERATION_NONE);
    return Py_BuildValue("");
}

void garbage_watch()
{
    static PyMethodDef callback = {"mark", on_collection, METH_VARARGS_KEYWORDS, nullptr};
    PyObject *gc = log_is_timed() ? private_builtin_module("gc") : nullptr;
    PyObject *callbacks = gc ? PyObject_GetAttrString(gc, "callbacks") : nullptr;
    if (callbacks)
        Py_DecRef(PyObject_CallMethod(callbacks, "append", "N",
                                      PyCFunction_NewEx(&callback, nullptr, nullptr)));
    Py_DecRef(callbacks);
    Py_DecRef(gc);
    PyErr_Clear();
}

static void collection_follows(PyObject *capsule)
{
    step_to(OPERATION_COLLECTION);
}

static void teardown_follows(PyObject *capsule)
{
    step_to(OPERATION_TEARDOWN);
}

static void nothing_follows(PyObject *capsule)
{
    step_to(OPERATION_NONE);
}

static const char MARK[] = "startbench mark";

static void put(PyObject *dict, const char *key, PyObject *stolen)
{
    if (dict && stolen)
        PyDict_SetItemString(dict, key, stolen);
    Py_DecRef(stolen);
}

static PyObject *new_mark(void (*when_freed)(PyObject *))
{
    return PyCapsule_New((void *)MARK, nullptr, when_freed);
}

/* sys is emptied twice: before the second collection, and after the third. */
static void last_collection_follows(PyObject *capsule)
{
    put(sys_dict, MARK, last_mark);
    step_to(OPERATION_COLLECTION);
}

void garbage_watch_finalization()
{
    PyObject *sys = log_is_timed() ? loaded_module("sys") : nullptr;
    /* It is never freed, so it is among the modules that outlive the first collection. Those are
     * cleared from the last to the first. */
    PyObject *survivor = sys ? PyModule_New(MARK) : nullptr;
    if (!survivor)
        return;
    sys_dict = PyModule_GetDict(sys);
    last_mark = new_mark(nothing_follows);
    put(PyModule_GetDict(survivor), "_mark", new_mark(teardown_follows));
    PyDict_SetItemString(PyImport_GetModuleDict(), "startbench survivor", survivor);
    put(PyImport_GetModuleDict(), MARK, new_mark(collection_follows));
    put(sys_dict, MARK, new_mark(collection_follows));
    put(PyThreadState_GetDict(), MARK, new_mark(nothing_follows));
    put(PyInterpreterState_GetDict(PyInterpreterState_Get()), MARK,
        new_mark(last_collection_follows));
    PyErr_Clear();
}
