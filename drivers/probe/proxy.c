/* Hooks on functions that programs use, and may pickle or inspect. Such a hook is an object that
 * answers for the original in all but the call. */
#include "probe.h"

#include <string.h>

typedef struct {
    void *header[4]; /* as large as a PyObject in any build */
    PyObject *original;
    PyObject *module_name; /* under which pickle finds this, and not the original */
    HookFunction hook;
    bool binds; /* as a function that is written in Python does */
} Proxy;

static PyObject *call(PyObject *self, PyObject *args, PyObject *keywords)
{
    const Proxy *proxy = (Proxy *)self;
    return proxy->hook(proxy->original, args, keywords);
}

/* A function is pickled as its name. */
static PyObject *reduce(PyObject *original, PyObject *args, PyObject *keywords)
{
    return PyObject_GetAttrString(original, "__qualname__");
}

static PyObject *get_attribute(PyObject *self, PyObject *name)
{
    static PyMethodDef reducer = {"__reduce_ex__", reduce, METH_VARARGS_KEYWORDS, nullptr};
    PyObject *original = ((Proxy *)self)->original;
    char text[NAME_BYTES];
    if (strcmp(text_of(name, text, sizeof text), reducer.name) == 0)
        return PyCFunction_NewEx(&reducer, original, nullptr);
    if (strcmp(text, "__module__") == 0)
        return Py_BuildValue("O", ((Proxy *)self)->module_name);
    return PyObject_GetAttr(original, name);
}

static int set_attribute(PyObject *self, PyObject *name, PyObject *value)
{
    return PyObject_SetAttr(((Proxy *)self)->original, name, value);
}

static PyObject *bind(PyObject *self, PyObject *instance, PyObject *type)
{
    if (((Proxy *)self)->binds && instance && instance != &_Py_NoneStruct)
        return PyMethod_New(self, instance);
    Py_IncRef(self);
    return self;
}

static PyObject *represent(PyObject *self)
{
    return PyObject_Repr(((Proxy *)self)->original);
}

static int traverse(PyObject *self, int (*visit)(PyObject *, void *), void *argument)
{
    PyObject *original = ((Proxy *)self)->original;
    return original ? visit(original, argument) : 0;
}

static PyObject *proxy_type()
{
    static PyType_Slot slots[] = {
        {SLOT_CALL, call},
        {SLOT_DESCR_GET, bind},
        {SLOT_GETATTRO, get_attribute},
        {SLOT_REPR, represent},
        {SLOT_SETATTRO, set_attribute},
        {SLOT_TRAVERSE, traverse},
        {},
    };
    static PyType_Spec spec = {"startbench.proxy", sizeof(Proxy), 0, TYPE_HAS_GC, slots};
    static PyObject *type;
    if (!type)
        type = PyType_FromSpec(&spec);
    return type;
}

void watch_by_proxy(PyObject *module, const char *class, const char *name, HookFunction hook)
{
    PyObject *owner = class ? PyObject_GetAttrString(module, class) : module;
    PyObject *original = owner ? PyObject_GetAttrString(owner, name) : nullptr;
    PyObject *proxy = original && proxy_type() ? PyType_GenericAlloc(proxy_type(), 0) : nullptr;
    if (proxy) {
        ((Proxy *)proxy)->original = original;
        ((Proxy *)proxy)->module_name = PyObject_GetAttrString(module, "__name__");
        ((Proxy *)proxy)->hook = hook;
        ((Proxy *)proxy)->binds = PyObject_HasAttrString(original, "__get__");
        PyObject_SetAttrString(owner, name, proxy);
    }
    Py_DecRef(proxy ? proxy : original);
    Py_DecRef(class ? owner : nullptr);
    PyErr_Clear();
}
