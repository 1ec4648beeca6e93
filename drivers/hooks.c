#include "hooks.h"

#include "abi.h"

#include <stdlib.h>
#include <string.h>

static void (*finalization_callback)();

PyObject *loaded_module(const char *name)
{
    return PyDict_GetItemString(PyImport_GetModuleDict(), name);
}

/* The definition must outlive the function, and a hook lasts as long as the process. */
static PyObject *new_function(const char *name, HookFunction call, PyObject *self)
{
    PyMethodDef *def = malloc(sizeof *def);
    if (!def)
        abort();
    *def = (PyMethodDef){name, call, METH_VARARGS_KEYWORDS, nullptr};
    return PyCFunction_NewEx(def, self, nullptr);
}

static PyObject *wrap(PyObject *owner, const char *name, HookFunction hook)
{
    PyObject *original = PyObject_GetAttrString(owner, name);
    PyObject *wrapper = original ? new_function(name, hook, original) : nullptr;
    Py_DecRef(original);
    return wrapper;
}

static int store(PyObject *owner, const char *name, PyObject *stolen)
{
    int status = stolen ? PyObject_SetAttrString(owner, name, stolen) : -1;
    Py_DecRef(stolen);
    return status;
}

int hook_function(PyObject *owner, const char *name, HookFunction hook)
{
    return store(owner, name, wrap(owner, name, hook));
}

int hook_method(PyObject *owner, const char *name, HookFunction hook)
{
    PyObject *wrapper = wrap(owner, name, hook);
    PyObject *method = wrapper ? PyInstanceMethod_New(wrapper) : nullptr;
    Py_DecRef(wrapper);
    return store(owner, name, method);
}

ModuleInit hook_imp_init(ModuleInit replacement)
{
    struct _inittab *entry = PyImport_Inittab;
    while (strcmp(entry->name, "_imp") != 0)
        entry++;
    ModuleInit original = entry->initfunc;
    entry->initfunc = replacement;
    return original;
}

static PyObject *call_finalization(PyObject *self, PyObject *args, PyObject *keywords)
{
    finalization_callback();
    return Py_BuildValue("");
}

PyObject *private_builtin_module(const char *name)
{
    PyObject *imp = loaded_module("_imp");
    PyObject *spec =
        PyObject_CallMethod(loaded_module("_frozen_importlib"), "ModuleSpec", "sz", name, nullptr);
    PyObject *module = spec ? PyObject_CallMethod(imp, "create_builtin", "N", spec) : nullptr;
    PyObject *done = module ? PyObject_CallMethod(imp, "exec_builtin", "O", module) : nullptr;
    Py_DecRef(done ? done : module);
    return done ? module : nullptr;
}

/* Handlers run last in, first out. */
int hook_finalization(void (*callback)())
{
    finalization_callback = callback;
    PyObject *module = private_builtin_module("atexit");
    PyObject *done = module ? PyObject_CallMethod(module, "register", "N",
                                                  new_function("mark", call_finalization, nullptr))
                            : nullptr;
    Py_DecRef(module);
    Py_DecRef(done);
    return done ? 0 : -1;
}
