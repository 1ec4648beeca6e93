/* The part of CPython's C API that is the same in every build from 3.10 on, free-threaded ones
 * included. Code that includes this in place of Python.h is compiled once and runs in any of them.
 * The symbols are weak so that the probe also loads into programs that are not Python. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

typedef struct _object PyObject;

typedef struct PyMethodDef {
    const char *name;
    PyObject *(*call)(PyObject *self, PyObject *args, PyObject *keywords);
    int flags;
    const char *doc;
} PyMethodDef;

enum {
    METH_VARARGS_KEYWORDS = 3
};

typedef struct {
    int slot;
    void *function;
} PyType_Slot;

typedef struct {
    const char *name;
    int basicsize, itemsize;
    unsigned flags;
    PyType_Slot *slots;
} PyType_Spec;

enum {
    SLOT_CALL = 50,
    SLOT_DESCR_GET = 54,
    SLOT_GETATTRO = 58,
    SLOT_REPR = 66,
    SLOT_SETATTRO = 69,
    SLOT_TRAVERSE = 71,
    TYPE_HAS_GC = 1 << 14,
};

struct _inittab {
    const char *name;
    PyObject *(*initfunc)();
};

/* As 3.11 and 3.12 lay it out; no other version has get_code. */
struct _frozen {
    const char *name;
    const unsigned char *code;
    int size;
    int is_package;
    PyObject *(*get_code)();
};

typedef struct {
    void *context;
    void *(*malloc)(void *context, size_t size);
    void *(*calloc)(void *context, size_t count, size_t size);
    void *(*realloc)(void *context, void *block, size_t size);
    void (*free)(void *context, void *block);
} PyMemAllocatorEx;

enum {
    PYMEM_DOMAIN_RAW
};

#define PYTHON_API extern __attribute__((weak, visibility("default")))

PYTHON_API void *_PyRuntime[];
PYTHON_API struct _inittab *PyImport_Inittab;
PYTHON_API const struct _frozen *_PyImport_FrozenBootstrap;
PYTHON_API PyObject _Py_NoneStruct;

PYTHON_API const char *Py_GetVersion();
PYTHON_API PyObject *Py_BuildValue(const char *format, ...);
PYTHON_API void Py_DecRef(PyObject *object);
PYTHON_API void Py_IncRef(PyObject *object);
PYTHON_API PyObject *PyBool_FromLong(long value);
PYTHON_API char *PyBytes_AsString(PyObject *bytes);
PYTHON_API ssize_t PyBytes_Size(PyObject *bytes);
PYTHON_API PyObject *PyCapsule_New(void *pointer, const char *name, void (*destructor)(PyObject *));
PYTHON_API PyObject *PyCFunction_NewEx(PyMethodDef *def, PyObject *self, PyObject *module);
PYTHON_API int PyCode_Addr2Line(PyObject *code, int offset);
PYTHON_API PyObject *PyDict_GetItemString(PyObject *dict, const char *key);
PYTHON_API int PyDict_Next(PyObject *dict, ssize_t *position, PyObject **key, PyObject **value);
PYTHON_API int PyDict_SetItemString(PyObject *dict, const char *key, PyObject *value);
PYTHON_API void PyErr_Clear();
PYTHON_API int PyErr_SetInterruptEx(int signal);
PYTHON_API PyObject *PyEval_GetBuiltins();
PYTHON_API PyObject *PyEval_GetFrame();
PYTHON_API PyObject *PyEval_GetLocals();
PYTHON_API PyObject *PyFrame_GetBack(PyObject *frame);
PYTHON_API PyObject *PyFrame_GetCode(PyObject *frame);
PYTHON_API int PyFrame_GetLasti(PyObject *frame); /* nullptr on 3.10 */
PYTHON_API int PyFrame_GetLineNumber(PyObject *frame);
PYTHON_API PyObject *PyImport_GetModuleDict();
PYTHON_API PyObject *PyInstanceMethod_New(PyObject *function);
PYTHON_API void *PyInterpreterState_Get();
PYTHON_API PyObject *PyInterpreterState_GetDict(void *interpreter);
PYTHON_API long PyLong_AsLong(PyObject *number);
PYTHON_API PyObject *PyMapping_GetItemString(PyObject *mapping, const char *key);
PYTHON_API void PyMem_GetAllocator(int domain, PyMemAllocatorEx *allocator);
PYTHON_API void PyMem_SetAllocator(int domain, PyMemAllocatorEx *allocator);
PYTHON_API PyObject *PyMethod_New(PyObject *function, PyObject *self);
PYTHON_API PyObject *PyModule_GetDict(PyObject *module);
PYTHON_API PyObject *PyModule_New(const char *name);
PYTHON_API PyObject *PyObject_Call(PyObject *callable, PyObject *args, PyObject *keywords);
PYTHON_API PyObject *PyObject_CallMethod(PyObject *object, const char *name, const char *format,
                                         ...);
PYTHON_API PyObject *PyObject_GetAttr(PyObject *object, PyObject *name);
PYTHON_API PyObject *PyObject_GetAttrString(PyObject *object, const char *name);
PYTHON_API int PyObject_HasAttrString(PyObject *object, const char *name);
PYTHON_API PyObject *PyObject_Repr(PyObject *object);
PYTHON_API int PyObject_SetAttr(PyObject *object, PyObject *name, PyObject *value);
PYTHON_API int PyObject_SetAttrString(PyObject *object, const char *name, PyObject *value);
PYTHON_API ssize_t PyObject_Size(PyObject *object);
PYTHON_API PyObject *PyObject_Type(PyObject *object);
PYTHON_API int PySys_AddAuditHook(int (*hook)(const char *, PyObject *, void *), void *data);
PYTHON_API PyObject *PySys_GetObject(const char *name);
PYTHON_API int PySys_SetObject(const char *name, PyObject *value);
PYTHON_API PyObject *PyThreadState_GetDict();
PYTHON_API PyObject *PyTuple_GetItem(PyObject *tuple, ssize_t index);
PYTHON_API PyObject *PyType_FromSpec(PyType_Spec *spec);
PYTHON_API PyObject *PyType_GenericAlloc(PyObject *type, ssize_t items);
PYTHON_API PyObject *PyUnicode_AsEncodedString(PyObject *text, const char *encoding,
                                               const char *errors);
PYTHON_API const char *PyUnicode_AsUTF8(PyObject *text);
PYTHON_API PyObject *PyUnicode_InternFromString(const char *text);
PYTHON_API int PyUnstable_InterpreterFrame_GetLasti(void *frame); /* nullptr before 3.12 */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): CPython's name */
PYTHON_API void _Py_DecRefShared(PyObject *object); /* nullptr unless the build is free-threaded */
