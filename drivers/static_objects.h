/* The vocabulary of generated static objects (scripts/prepare/target/static_objects.py): one macro
 * for each type of constant. Each defines `id`, and REF(id) is the object. */
#pragma once

#define WITH_INTERNALS
#include "compat.h"

/* A frozenset's layout depends on the process's string hashes, so it is built when readied. */
typedef struct {
    PyObject head;
    PyObject *items;
} PendingSet;

/* No constant is a plain object, so this type can mark one. */
#define PENDING_SET_TYPE PyBaseObject_Type

/* Interns the names in a module's static code and builds its frozensets, as unmarshalling would.
 * Returns a new reference to `code`, or nullptr with an exception set. */
PyObject *static_code_ready(PyObject *code);
/* Works out the unspecialized form of all readied code, and drops it. That stands in for what 3.11
 * and 3.12 do at exit, so that the interpreter could be initialized again. */
void static_code_restore_all();

// clang-format off
/* Modules that define the same constant share one, and the linker drops the rest. Left to itself,
 * the compiler would pad each to 32 bytes. */
#define SHARED [[gnu::weak, gnu::aligned(8)]]
#define REF(id) ((PyObject *)&id.object)
#define SMALL_INT(value) ((PyObject *)&_Py_SINGLETON(small_ints)[_PY_NSMALLNEGINTS + (value)])
#define ASCII_CHAR(value) ((PyObject *)&_Py_SINGLETON(strings).ascii[value])
#define EMPTY_BYTES ((PyObject *)&_Py_SINGLETON(bytes_empty))
#define EMPTY_STRING (&_Py_STR(empty))
#define EMPTY_TUPLE ((PyObject *)&_Py_SINGLETON(tuple_empty))

#define STRING_HEAD(size, width, is_ascii) \
    {IMMORTAL_HEAD(&PyUnicode_Type) (size), -1, {STRING_STATE, .kind = (width), .ascii = (is_ascii)}}
#define ASCII(id, size, text) \
    SHARED struct { PyASCIIObject object; char data[(size) + 1]; } id = \
        {STRING_HEAD(size, 1, 1), text};
#define UNICODE(id, size, width, ...) \
    SHARED struct { PyCompactUnicodeObject object; Py_UCS##width data[(size) + 1]; } id = \
        {{STRING_HEAD(size, width, 0)}, {__VA_ARGS__}};
#define BYTES(id, size, text) \
    SHARED struct { PyVarObject object; Py_hash_t hash; char data[(size) + 1]; } id = \
        {{IMMORTAL_HEAD(&PyBytes_Type) (size)}, -1, text};
#define LONG(id, sign, digits, ...) \
    SHARED struct { PyObject object; LONG_FIELDS(digits) } id = \
        {IMMORTAL_HEAD(&PyLong_Type) LONG_SIZE(sign, digits), {__VA_ARGS__}};
/* Bit patterns keep infinities, NaNs and negative zeros exact. */
#define FLOAT(id, bits) \
    SHARED struct { PyObject object; uint64_t value; } id = {IMMORTAL_HEAD(&PyFloat_Type) bits};
#define COMPLEX(id, real, imaginary) \
    SHARED struct { PyObject object; uint64_t value[2]; } id = \
        {IMMORTAL_HEAD(&PyComplex_Type) {real, imaginary}};
/* A zeroed collector header means "not tracked". */
#define TUPLE(id, size, ...) \
    SHARED struct { PyGC_Head gc; PyVarObject object; TUPLE_HASH_FIELD PyObject *items[size]; } id = \
        {{0}, {IMMORTAL_HEAD(&PyTuple_Type) (size)}, TUPLE_HASH_UNSET {__VA_ARGS__}};
#define SLICE(id, start, stop, step) \
    SHARED struct { PyGC_Head gc; PySliceObject object; } id = \
        {{0}, {IMMORTAL_HEAD(&PySlice_Type) start, stop, step}};
#define FROZENSET(id, items) \
    SHARED struct { PendingSet object; } id = {{IMMORTAL_HEAD(&PENDING_SET_TYPE) items}};
#define CODE(storage, id, size, locals_plus, stack, plain_cells, ...) \
    [[gnu::aligned(8)]] storage struct { struct _PyCode_DEF(size) object; } id = \
        {{{IMMORTAL_HEAD(&PyCode_Type) (size) / 2}, .co_nlocalsplus = (locals_plus), \
          .co_stacksize = (stack), COMPAT_CODE_FIELDS(locals_plus, stack, plain_cells), __VA_ARGS__}};
// clang-format on

/* The layouts above that are spelled out, against the interpreter's own. */
static_assert(offsetof(PyBytesObject, ob_sval) == sizeof(PyVarObject) + sizeof(Py_hash_t),
              "unknown bytes layout");
static_assert(sizeof(PyTupleObject) == sizeof(struct {
                  PyVarObject head;
                  TUPLE_HASH_FIELD PyObject *item;
              }),
              "unknown tuple layout");
static_assert(sizeof(PyLongObject) == sizeof(struct {
                  PyObject head;
                  LONG_FIELDS(1)
              }),
              "unknown int layout");
static_assert(sizeof(PyFloatObject) == sizeof(PyObject) + 8, "unknown float layout");
static_assert(sizeof(PyComplexObject) == sizeof(PyObject) + 16, "unknown complex layout");
