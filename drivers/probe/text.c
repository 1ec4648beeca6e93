#include "probe.h"

#include <string.h>

const char *text_of(PyObject *object, char *buffer, size_t size)
{
    const char *text = object ? PyUnicode_AsUTF8(object) : nullptr;
    PyObject *bytes = nullptr;
    if (!text) { /* perhaps a path that is not UTF-8 */
        PyErr_Clear();
        bytes = object ? PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape") : nullptr;
        text = bytes ? PyBytes_AsString(bytes) : "";
        PyErr_Clear();
    }
    *(char *)mempcpy(buffer, text, strnlen(text, size - 1)) = '\0';
    Py_DecRef(bytes);
    return buffer;
}

/* By hand, because printf's pages would be faults that Python itself may never take. */
const char *text_of_number(uint64_t number, char *buffer)
{
    size_t length = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        length++;
    buffer[length] = '\0';
    for (; length; number /= 10)
        buffer[--length] = (char)('0' + number % 10);
    return buffer;
}

const char *text_of_attribute(PyObject *object, const char *name, char *buffer, size_t size)
{
    PyObject *value = object ? PyObject_GetAttrString(object, name) : nullptr;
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

static bool is_import_system(const char *name)
{
    return strncmp(name, "_frozen_importlib", strlen("_frozen_importlib")) == 0 ||
           strncmp(name, "importlib._bootstrap", strlen("importlib._bootstrap")) == 0 ||
           strcmp(name, "importlib") == 0;
}

const char *text_of_importer(char *buffer, size_t size)
{
    PyObject *frame = PyEval_GetFrame(), *globals;
    Py_IncRef(frame);
    *buffer = '\0';
    while (!*buffer && frame && (globals = PyObject_GetAttrString(frame, "f_globals"))) {
        if (is_import_system(text_of(PyDict_GetItemString(globals, "__name__"), buffer, size)))
            *buffer = '\0';
        PyObject *caller = PyObject_GetAttrString(frame, "f_back");
        Py_DecRef(globals);
        Py_DecRef(frame);
        frame = caller;
    }
    Py_DecRef(frame);
    PyErr_Clear();
    return buffer;
}
