#include "probe.h"

#include <string.h>

const char *text_of(PyObject *object, char *buffer, size_t size)
{
    PyObject *bytes = object ? PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape") : NULL;
    const char *text = bytes ? PyBytes_AsString(bytes) : "";
    *(char *)mempcpy(buffer, text, strnlen(text, size - 1)) = '\0';
    if (!bytes)
        PyErr_Clear();
    Py_DecRef(bytes);
    return buffer;
}

const char *text_of_attribute(PyObject *object, const char *name, char *buffer, size_t size)
{
    PyObject *value = object ? PyObject_GetAttrString(object, name) : NULL;
    text_of(value, buffer, size);
    Py_DecRef(value);
    return buffer;
}

PyObject *argument(PyObject *args, ssize_t index)
{
    PyObject *item = PyTuple_GetItem(args, index);
    if (!item)
        PyErr_Clear();
    return item;
}
