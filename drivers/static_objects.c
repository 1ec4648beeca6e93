#include "static_objects.h"

PyTypeObject pending_set_type;

/* The interpreter numbers its own code objects upwards from 1. */
static uint32_t next_version = 0xC0000000;

static int ready_constant(PyObject **slot);

static int looks_like_identifier(PyObject *text)
{
    if (!PyUnicode_IS_ASCII(text))
        return 0;
    const unsigned char *character = PyUnicode_1BYTE_DATA(text);
    for (Py_ssize_t left = PyUnicode_GET_LENGTH(text); left > 0; left--, character++)
        if (!Py_ISALNUM(*character) && *character != '_')
            return 0;
    return 1;
}

static PyObject **items_of(PyObject *tuple)
{
    return ((PyTupleObject *)tuple)->ob_item;
}

static void intern_names(PyObject *names)
{
    for (Py_ssize_t i = 0; i < Py_SIZE(names); i++)
        PyUnicode_InternInPlace(&items_of(names)[i]);
}

static int ready_items(PyObject *tuple)
{
    for (Py_ssize_t i = 0; i < Py_SIZE(tuple); i++)
        if (ready_constant(&items_of(tuple)[i]) < 0)
            return -1;
    return 0;
}

static int ready_code(PyCodeObject *code)
{
    intern_names(code->co_names);
    intern_names(code->co_localsplusnames);
    compat_set_code_version(code, next_version++);
    return ready_items(code->co_consts);
}

static int ready_constant(PyObject **slot)
{
    PyTypeObject *type = Py_TYPE(*slot);
    if (type == &PyTuple_Type)
        return ready_items(*slot);
    if (type == &PyCode_Type)
        return ready_code((PyCodeObject *)*slot);
    if (type == &PyUnicode_Type && looks_like_identifier(*slot))
        PyUnicode_InternInPlace(slot);
    if (type == &pending_set_type) {
        PyObject *items = ((PendingSet *)*slot)->items;
        PyObject *set = ready_items(items) < 0 ? nullptr : PyFrozenSet_New(items);
        if (!set)
            return -1;
        *slot = set;
    }
    return 0;
}

PyObject *static_code_ready(PyObject *code)
{
    return ready_code((PyCodeObject *)code) < 0 ? nullptr : Py_NewRef(code);
}
