#include "static_objects.h"

/* The interpreter numbers its own code objects upwards from 1. */
constexpr uint32_t FIRST_VERSION = 0xC0000000;

enum {
    MOST_RESTORED = 2048 /* 3.12 has under 800 */
};

static PyCodeObject *readied[MOST_RESTORED];
static uint32_t ready_count;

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

static bool is_interned(PyObject *text)
{
    return ((PyASCIIObject *)text)->state.interned;
}

static PyObject **items_of(PyObject *tuple)
{
    return ((PyTupleObject *)tuple)->ob_item;
}

/* Modules share their strings, so most have been interned already. */
static void intern_names(PyObject *names)
{
    for (Py_ssize_t i = 0; i < Py_SIZE(names); i++)
        if (!is_interned(items_of(names)[i]))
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
    compat_set_code_version(code, FIRST_VERSION + ready_count);
    if (ready_count < MOST_RESTORED)
        readied[ready_count] = code;
    ready_count++;
    return ready_items(code->co_consts);
}

static int ready_constant(PyObject **slot)
{
    PyTypeObject *type = Py_TYPE(*slot);
    if (type == &PyTuple_Type)
        return ready_items(*slot);
    if (type == &PyCode_Type)
        return ready_code((PyCodeObject *)*slot);
    if (type == &PyUnicode_Type && !is_interned(*slot) && looks_like_identifier(*slot))
        PyUnicode_InternInPlace(slot);
    if (type == &PENDING_SET_TYPE) {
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

void static_code_restore_all()
{
    for (uint32_t i = 0; i < ready_count && i < MOST_RESTORED; i++) {
        Py_XDECREF(PyCode_GetCode(readied[i]));
        compat_forget_plain_code(readied[i]);
    }
}
