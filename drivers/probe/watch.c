#include "probe.h"

bool watch_function(PyObject *owner, const char *name, HookFunction hook)
{
    bool done = owner && hook_function(owner, name, hook) == 0;
    PyErr_Clear();
    return done;
}

void watch_method(PyObject *module, const char *class, const char *name, HookFunction hook)
{
    PyObject *owner = module ? PyObject_GetAttrString(module, class) : nullptr;
    if (!owner || hook_method(owner, name, hook) < 0)
        PyErr_Clear();
    Py_DecRef(owner);
}

void watch_builtin_in(PyObject *module, const char *name, HookFunction hook)
{
    PyObject *builtin = PyDict_GetItemString(PyEval_GetBuiltins(), name);
    if (module && builtin && PyObject_SetAttrString(module, name, builtin) == 0)
        watch_function(module, name, hook);
    PyErr_Clear();
}
